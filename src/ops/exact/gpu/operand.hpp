#pragma once

// The structures of kernels/exact/parts/operand.cl.

#include <array>

#include "ops/exact/problem.hpp"
#include "transform/field/gpu/field.hpp"

namespace faltung::exact::gpu {

struct Source {
  std::int64_t offset;
  std::uint64_t modulus;
  std::int32_t term_bytes, is_signed;
  std::int32_t depth, height, width;
  std::int32_t full_height, full_width;
  std::int32_t is_line;

  [[nodiscard]] static Source of(const Operand& operand, const Problem& problem, const Address& terms);
};

struct Modulus {
  field::Field field;
  std::array<std::uint32_t, 2> powers{};

  /// Of an odd number below 2^31.
  [[nodiscard]] static Modulus of(std::uint64_t modulus);
};

}  // namespace faltung::exact::gpu
