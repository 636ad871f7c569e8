#pragma once

#include <array>

#include "ops/mersenne/square/gpu/split.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::mersenne::gpu {

/// An array for each field. Without a narrow field, kernels ignore the second.
struct Buffers {
  Buffer wide;
  Buffer narrow;

  [[nodiscard]] std::int64_t bytes() const { return wide.bytes + narrow.bytes; }
};

/// kernels/mersenne/parts/columns.cl mirrors this.
struct OddFactors {
  static constexpr std::size_t count = 11;  ///< Winograd's ten, and the scale.
  std::array<std::uint64_t, count> wide{};
  std::array<std::uint32_t, count + 1> narrow{};  ///< Padded to the alignment of the others.
};

/// Power j of the root that splits block b, in a stage with n blocks, is at j n + b.
struct Tables {
  Buffers column_roots;
  Buffers row_roots;  ///< For each row of a plane's half spectrum, as many as it has words.
  Buffer weights;     ///< One for each row of each plane, and then one for each word of a row.
  OddFactors forward;
  OddFactors inverse;

  [[nodiscard]] std::int64_t bytes() const {
    return column_roots.bytes() + row_roots.bytes() + weights.bytes;
  }
};

[[nodiscard]] Tables make_tables(std::int64_t exponent, Field field, const Split& split,
                                 const Accelerator& device);

}  // namespace faltung::mersenne::gpu
