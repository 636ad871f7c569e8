#pragma once

#include <cstdint>
#include <span>

#include "ops/masks/engine.hpp"

namespace faltung::masks::cpu {

/// How the voxels of one operand become labels; kernels/masks/parts/operand.cl has the same rules.
struct Rules {
  bool is_binary = false;
  bool is_thresholded = false;
  bool spares_background = false;
  bool is_zero_or_one = false;
  double threshold = 0;
  std::int64_t least = 0;
  std::optional<std::int64_t> ignore;
};

/// A bit for each of up to `voxels` voxels.
struct BitBlock {
  static constexpr std::int64_t words = 128;
  static constexpr std::int64_t voxels = 64 * words;

  std::array<std::uint64_t, words> set;
  std::array<std::uint64_t, words> ignored;
};

/// One operand on the host. Functions that return bool say whether they met a value that gives no label.
class Reader {
 public:
  Reader(const Pair& pair, bool is_reference);

  /// The truth of `count` voxels from a multiple of 64. The rest of the last word is zero.
  bool read_bits(std::int64_t begin, std::int64_t count, BitBlock& block) const;

  /// The labels of the voxels at `begin` plus each offset. `ignored` may be null.
  bool read_labels(std::int64_t begin, std::span<const std::int32_t> offsets, std::int64_t* labels,
                   bool* ignored) const;

  /// Sets bit i where voxel `begin` + i of this operand or the other may have another label than the one
  /// before it. `begin` is at least 1.
  void mark_changes(const Reader& other, std::int64_t begin, std::int64_t count, std::uint64_t* words) const;

 private:
  [[nodiscard]] bool changes_at(std::int64_t voxel) const;

  const std::byte* data_;
  Operand operand_;
  std::int64_t size_;  ///< Of a voxel in bytes, and 0 for a bit.
  Rules rules_;
};

}  // namespace faltung::masks::cpu
