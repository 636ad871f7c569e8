#pragma once

#include <string>
#include <vector>

#include "program/label_volumes.hpp"

namespace faltung::bench {

/// One public call on data that lies on the device, from its start until the result is on the host.
struct CompareTime {
  std::string name;
  Shape size;
  std::int64_t bytes = 0;  ///< Of both operands.
  double ms = 0;
  bool is_right = false;  ///< By plain loops over the voxels.
};

/// Counts of the masks that `mask_of` makes of `labels`: as bytes, by slice, packed, and as probabilities.
[[nodiscard]] std::vector<CompareTime> time_counts(const Volumes& labels, const std::string& device,
                                                   double budget_ms);

/// The confusion matrix, of bytes and of int64.
[[nodiscard]] std::vector<CompareTime> time_confusion(const Volumes& labels, const std::string& device,
                                                      double budget_ms);

/// `compare` of what `organs` makes, without distances and with them.
[[nodiscard]] std::vector<CompareTime> time_scores(const Volumes& labels, const std::string& device,
                                                   double budget_ms);

/// `label_components` of what `organs` makes, and of a mask in which each voxel is set by the toss of a coin.
[[nodiscard]] std::vector<CompareTime> time_components(const Array& labels, const std::string& device,
                                                       double budget_ms);

}  // namespace faltung::bench
