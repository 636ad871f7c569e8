#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "ops/masks/engine.hpp"

namespace faltung::masks::cpu {

/// Counts by pair of labels: in a square for small labels, and else in an open hash table that is at most
/// half full.
class PairTable {
 public:
  /// The square is worth clearing only for many voxels.
  explicit PairTable(std::int64_t voxels)
      : side_(voxels >= 2 * most_side * most_side ? most_side : 0), square_(side_ * pitch) {}

  void add(const LabelPair& pair) {
    if (static_cast<std::uint64_t>(pair.prediction | pair.reference) < side_) {
      square_[pair.prediction * pitch + pair.reference] += pair.count;
    } else {
      add_by_hash(pair);
    }
  }

  void append_to(std::vector<LabelPair>& pairs) const {
    for (std::int64_t index = 0; index < std::ssize(square_); ++index) {
      if (square_[index] != 0) pairs.push_back({index / pitch, index % pitch, square_[index]});
    }
    std::copy_if(slots_.begin(), slots_.end(), std::back_inserter(pairs),
                 [](const LabelPair& pair) { return pair.count != 0; });
  }

 private:
  static constexpr std::int64_t most_side = 256;
  /// Odd, since a load waits for an earlier store to the same place in another page.
  static constexpr std::int64_t pitch = most_side + 9;

  void add_by_hash(const LabelPair& pair) {
    LabelPair& slot = slot_of(pair);
    if (slot.count != 0) {
      slot.count += pair.count;
      return;
    }
    slot = pair;
    if (2 * ++used_ > std::ssize(slots_)) grow();
  }

  LabelPair& slot_of(const LabelPair& pair) {
    const std::uint64_t hash = (pair.prediction * 0xd6e8feb86659fd93U + pair.reference) * 0x9e3779b97f4a7c15U;
    for (std::uint64_t place = hash >> shift_;; ++place) {
      LabelPair& slot = slots_[place & ~std::uint64_t{0} >> shift_];
      if ((slot.prediction == pair.prediction && slot.reference == pair.reference) || slot.count == 0)
        return slot;
    }
  }

  void grow() {
    require_few_enough_pairs(used_);
    --shift_;
    for (const LabelPair& pair : std::exchange(slots_, std::vector<LabelPair>(2 * slots_.size()))) {
      if (pair.count != 0) slot_of(pair) = pair;
    }
  }

  std::uint64_t side_;
  std::vector<std::int64_t> square_;
  int shift_ = 56;
  std::vector<LabelPair> slots_ = std::vector<LabelPair>(256);  ///< Unused ones count zero.
  std::int64_t used_ = 0;
};

}  // namespace faltung::masks::cpu
