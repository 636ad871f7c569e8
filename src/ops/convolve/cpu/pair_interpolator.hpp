#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/gap_sum.hpp"
#include "ops/convolve/cpu/pair_sums.hpp"

namespace faltung::convolution::cpu {

/// Interpolates over the NaN in a pair, by transforms of its values and of its weights. Each quotient is
/// judged by its own weight and the peak of its window. It serves one thread.
template <class T>
class PairInterpolator {
 public:
  explicit PairInterpolator(const PairPlan<T>& plan);

  /// Writes the outputs of the pair that `sums` has loaded, unless a direct sum is the better way.
  [[nodiscard]] bool interpolate(PairSums<T>& sums);

  [[nodiscard]] std::int64_t bytes() const;

 private:
  [[nodiscard]] bool divide_at_once(PairSums<T>& sums);
  [[nodiscard]] bool divide_in_bands(PairSums<T>& sums);
  void divide(const PairSums<T>& sums, const Division<T>& division);
  void sum_doubtful(const PairSums<T>& sums, int part);

  const PairPlan<T>& plan_;
  std::optional<GapSum<T>> gap_sum_;
  std::int64_t serial_ = 0;  ///< Of its kernel.
  PairBlock<T> weights_;
  std::array<std::vector<std::int64_t>, 2> doubtful_;
  std::vector<T> samples_;
};

}  // namespace faltung::convolution::cpu
