#pragma once

#include <vector>

#include "masks/engine.hpp"

namespace faltung::masks {

/// Counts by pair of labels, in an open hash table that is at most half full.
class PairTable {
 public:
  void add(const LabelPair& pair) {
    LabelPair& slot = slot_of(pair);
    if (slot.count != 0) {
      slot.count += pair.count;
      return;
    }
    slot = pair;
    if (2 * ++used_ > std::ssize(slots_)) grow();
  }

  /// Unused slots have a count of zero.
  [[nodiscard]] const std::vector<LabelPair>& slots() const { return slots_; }

 private:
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

  int shift_ = 56;
  std::vector<LabelPair> slots_ = std::vector<LabelPair>(256);
  std::int64_t used_ = 0;
};

}  // namespace faltung::masks
