#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/block_filter.hpp"
#include "ops/convolve/cpu/levels.hpp"

namespace faltung::convolution::cpu {

struct BandLimits {
  std::array<Levels, 2> levels;      ///< Of each block.
  std::array<double, 2> faintest{};  ///< For each block, the least peak of a window, other than zero.
  double tolerance = 0;
  /// What flushing may remove, as a sum of squares over that of the samples, and in units of the 1-norm.
  double flush_allowance = 0;
  double most_transforms = 0;
};

/// Convolves a pair of hard blocks in bands of magnitude, from the top down. Each is transformed and flushed
/// at its own noise floor, and a block's last takes all that is left. Any two share a transform. The
/// transforms are float64 for either `T`: that doubles the cost of a float32 band, and makes it over four
/// times as wide.
template <class T>
class Bands {
 public:
  explicit Bands(const BlockFilter<double>& filter) : filter_(&filter), band_(filter.layout()) {}

  /// Another one with the same transform.
  void use(const BlockFilter<double>& filter) { filter_ = &filter; }

  /// Replaces the samples by the sums of the finite ones, unless that would break a limit. The samples may be
  /// lost even then.
  [[nodiscard]] std::optional<ErrorBound> convolve(const PairBlock<T>& block, const BandLimits& limits);

  /// Sums the taps over the samples that are not NaN, by one transform. Returns the error, over the 1-norm.
  double weigh(const PairBlock<T>& block, const PairBlock<T>& weights);

  [[nodiscard]] std::int64_t bytes() const {
    return band_.bytes() + (upper_sums_ ? upper_sums_->bytes() : 0);
  }

 private:
  struct Band {
    int part = 0;
    bool is_first = false;  ///< Of its part.
    bool is_last = false;
    double least = 0;
    double ceiling = 0;
    double peak = 0;
    double squares = 0;  ///< Over that of the peak, with the samples of lower bands.
  };

  [[nodiscard]] bool cut(const PairBlock<T>& block, int part, const BandLimits& limits);
  [[nodiscard]] std::array<double, 2> add(const PairBlock<T>& block, const std::array<Band, 2>& bands,
                                          double floor);

  const BlockFilter<double>* filter_;
  PairBlock<double> band_;
  std::optional<PairBlock<T>> upper_sums_;
  std::vector<Band> bands_;
};

}  // namespace faltung::convolution::cpu
