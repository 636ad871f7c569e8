#pragma once

#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/gap_steps.hpp"

namespace faltung::convolution::cpu {

/// The rank of the largest magnitude in each window of a dense block, found by dilating a box.
template <class T>
class WindowPeaks {
 public:
  /// Where the ranks of the samples go before `dilate`.
  [[nodiscard]] Rank* start(const Triple& shape);

  /// Gives each of the first `outputs` the peak of the window that starts there, and the rest `nan_rank`.
  /// Windows meet zeros beyond the block.
  void dilate(const Triple& kernel, const Triple& outputs);

  [[nodiscard]] const Rank* data() const { return ranks_.data(); }
  [[nodiscard]] std::int64_t bytes() const { return std::ssize(ranks_) * std::int64_t{sizeof(Rank)}; }

  [[nodiscard]] bool has_empty() const;
  /// No finite peak lies between this and zero, denormal numbers aside.
  [[nodiscard]] double faintest() const;

 private:
  void reshape(const Triple& shape, Rank beyond);
  void dilate_inside(const Triple& kernel, const Triple& outputs);

  Triple shape_{};
  std::vector<Rank> ranks_;
};

}  // namespace faltung::convolution::cpu
