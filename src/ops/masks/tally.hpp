#pragma once

#include "faltung/masks.hpp"

namespace faltung::masks {

/// Each label's voxels in the prediction, in the reference and in both.
class Tally {
 public:
  /// The matrix must outlive this.
  explicit Tally(const ConfusionMatrix& matrix);

  /// Of the union of ascending labels.
  [[nodiscard]] Counts counts_of(const std::vector<std::int64_t>& labels) const;

 private:
  struct Sums {
    std::int64_t both = 0;
    std::int64_t predicted = 0;
    std::int64_t actual = 0;
  };

  [[nodiscard]] std::size_t place_of(std::int64_t label) const;

  const ConfusionMatrix& matrix_;
  std::vector<Sums> sums_;
  std::int64_t total_ = 0;
};

}  // namespace faltung::masks
