#pragma once

#include <cstdint>

namespace faltung {

/// Fails with `out_of_memory` unless the process could allocate this much now. It comes before work by GMP,
/// which would abort the process instead.
void require_headroom(std::int64_t bytes);

}  // namespace faltung
