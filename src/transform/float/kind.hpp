#pragma once

namespace faltung::floating {

enum class Kind { forward, inverse, real_forward, real_inverse };

}  // namespace faltung::floating
