#pragma once

#include <cstdint>

#include "faltung/array.hpp"

namespace faltung::test {

/// A host array of uniform values, the same on every platform. Floats and both parts of complex values lie in
/// [-1, 1); integers span their type, or 32 bits of it.
[[nodiscard]] Array random_array(ElementType type, const Shape& shape, std::uint64_t seed = 1);

}  // namespace faltung::test
