#pragma once

#include <cstdint>

#include "transform/field/modular.hpp"

namespace faltung::field {

/// As in kernels/arith/modular.cl.
struct Field {
  std::uint32_t modulus = 1;
  std::uint32_t inverse = 1;
};

[[nodiscard]] inline Field field_of(std::uint64_t modulus) {
  return {static_cast<std::uint32_t>(modulus),
          static_cast<std::uint32_t>(Ring{std::uint64_t{1} << 32}.inverse(modulus))};
}

/// As the second factor of the kernels' `times` takes it.
[[nodiscard]] inline std::uint32_t montgomery_form(const Ring& ring, std::uint64_t value) {
  return static_cast<std::uint32_t>(ring.mul(value, std::uint64_t{1} << 32));
}

}  // namespace faltung::field
