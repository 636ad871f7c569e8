#pragma once

namespace faltung {

/// Whether the planner predicts the candidates' times, or times them and stores the winner as wisdom.
enum class Effort { estimate, measure };

}  // namespace faltung
