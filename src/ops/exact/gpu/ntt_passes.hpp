#pragma once

#include <optional>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/program_source.hpp"

namespace faltung::exact::gpu {

/// One pass of kernels/exact/parts/ntt_tile.cl.
struct NttTile {
  std::int64_t levels = 0;
  std::int64_t width = 0;
  std::int64_t register_bits = 0;

  [[nodiscard]] std::int64_t words() const { return width << levels; }
  [[nodiscard]] std::int64_t threads() const { return words() >> register_bits; }
  [[nodiscard]] std::int64_t shared_bytes() const { return 4 * (words() + threads()); }
};

/// A line is a power of two of leaves, short polynomials at which the transform stops. So its length may have
/// any small odd factor, and a prime needs roots of unity only for the leaves.
struct NttShape {
  std::int64_t leaf = 0;  ///< In terms.
  bool is_negacyclic = false;
  bool is_lazy = false;        ///< The primes are below `field::lazy_limit`.
  std::vector<NttTile> tiles;  ///< Those down the columns in the forward order, and last that of the rows.

  [[nodiscard]] std::int64_t leaves() const;
  [[nodiscard]] std::int64_t length() const { return leaf * leaves(); }
  /// Of the root of unity that it needs.
  [[nodiscard]] std::int64_t order() const { return leaves() * (is_negacyclic ? 2 : 1); }
  /// For one of its own tiles.
  [[nodiscard]] ProgramSource program(const char* entry, const NttTile& tile, const Limits& limits) const;
  /// Of two forward transforms of so many lines, their product and its inverse.
  [[nodiscard]] double seconds(std::int64_t lines, const Device& device) const;
};

/// For at least four leaves, in tiles of about `tile_words` or less. None if the device's groups are too
/// small.
[[nodiscard]] std::optional<std::vector<NttTile>> ntt_tiles(std::int64_t leaf, std::int64_t leaves,
                                                            std::int64_t tile_words, const Limits& limits);

}  // namespace faltung::exact::gpu
