#pragma once

#include <algorithm>

#include "ops/masks/cpu/word_loops.hpp"

namespace faltung::masks::cpu {

/// Neighbouring voxels that have one pair of labels.
struct Run {
  std::int64_t begin = 0;
  std::int64_t length = 0;
  std::int64_t prediction = 0;
  std::int64_t reference = 0;
};

/// Label volumes are mostly long runs, so vectors find where those start and only there are labels read.
/// One object serves one thread.
class RunFinder {
 public:
  explicit RunFinder(const Pair& pair) : pair_(pair), prediction_(pair, false), reference_(pair, true) {}

  /// Visits runs that cover the voxels which are not ignored. Refuses values that give no label.
  template <class Visit>
  void for_each(std::int64_t begin, std::int64_t end, Visit visit) {
    for (; begin < end; begin += block_voxels) {
      const std::size_t runs = find(begin, std::min(end - begin, block_voxels));
      for (std::size_t run = 0; run < runs; ++run) {
        if (!ignored_[run])
          visit(Run{begin + starts_[run], starts_[run + 1] - starts_[run], predicted_[run], actual_[run]});
      }
    }
  }

 private:
  /// The first voxel starts a run anyway, and whole words follow it.
  static constexpr std::int64_t block_voxels = 512 + 1;

  std::size_t find(std::int64_t begin, std::int64_t count) {
    std::array<std::uint64_t, block_voxels / 64> changes{};
    prediction_.mark_changes(reference_, begin + 1, count - 1, changes.data());
    const std::size_t runs = 1 + list_bits(changes, 1, &starts_[1]);
    starts_[runs] = static_cast<std::int32_t>(count);
    const std::span<const std::int32_t> starts(starts_.data(), runs);
    require_no_faults(pair_, prediction_.read_labels(begin, starts, predicted_.data(), nullptr),
                      reference_.read_labels(begin, starts, actual_.data(), ignored_.data()));
    return runs;
  }

  const Pair& pair_;
  Reader prediction_;
  Reader reference_;
  std::array<std::int32_t, block_voxels + 8> starts_{};
  std::array<std::int64_t, block_voxels> predicted_{};
  std::array<std::int64_t, block_voxels> actual_{};
  std::array<bool, block_voxels> ignored_{};
};

}  // namespace faltung::masks::cpu
