#pragma once

#include <array>
#include <optional>
#include <vector>

#include "convolve/cpu/block_filter.hpp"

namespace faltung::cpu {

struct BandLimits {
  std::array<double, 2> faintest{};  ///< For each block, the least peak of a window, other than zero.
  double tolerance = 0;
  /// What flushing may remove, as a sum of squares over that of the samples, and in units of the 1-norm.
  double flush_allowance = 0;
  double most_bands = 0;
};

/// Convolves a pair of hard blocks in bands of magnitude, from the top down. Each is transformed and flushed
/// at its own noise floor, and the last takes all that is left. The transforms are float64 for either `T`:
/// that doubles the cost of a float32 band, and makes it over four times as wide.
template <class T>
class Bands {
 public:
  explicit Bands(const BlockFilter<double>& filter) : filter_(filter), band_(filter.layout()) {}

  /// Replaces the samples by the sums of the finite ones, unless that would break a limit. The samples may be
  /// lost even then.
  [[nodiscard]] std::optional<ErrorBound> convolve(const PairBlock<T>& block, const BandLimits& limits);

  [[nodiscard]] std::int64_t bytes() const {
    return band_.bytes() + (upper_sums_ ? upper_sums_->bytes() : 0);
  }

 private:
  struct Band {
    double least = 0;
    double ceiling = 0;
    double peak = 0;
    double squares = 0;  ///< Over that of the peak, with the samples of lower bands.
  };

  [[nodiscard]] bool cut(const PairBlock<T>& block, int part, const BandLimits& limits);
  [[nodiscard]] std::array<double, 2> add(const PairBlock<T>& block, const std::array<Band, 2>& bands,
                                          double floor, bool is_first, bool is_last);

  const BlockFilter<double>& filter_;
  PairBlock<double> band_;
  std::optional<PairBlock<T>> upper_sums_;
  std::array<std::vector<Band>, 2> bands_;
};

}  // namespace faltung::cpu
