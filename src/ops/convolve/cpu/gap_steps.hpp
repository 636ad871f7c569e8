#pragma once

// The vector loops around gaps. Counts are whole vectors.

#include <array>
#include <cstdint>
#include <vector>

#include "ops/convolve/problem.hpp"

namespace faltung::convolution::cpu {

/// One more than the top 16 bits of a magnitude, so that ranks are ordered as magnitudes are.
using Rank = std::uint16_t;
constexpr Rank empty_rank = 0;
constexpr Rank zero_rank = 1;
constexpr Rank nan_rank = 0xffff;

template <class T>
constexpr int rank_shift = 8 * sizeof(T) - 16;

/// When a sum over a weight can be trusted. A share is a weight over the sum of all taps.
template <class T>
struct Division {
  T per_weight = 0;   ///< Turns a weight into a share.
  T share_error = 0;  ///< A share as near as this to 1 counts as 1.
  T least_share = 0;
  /// floor + per_peak peak + per_result |result| must not pass the share times the window's peak.
  T floor = 0;
  T per_peak = 0;
  T per_result = 0;
};

/// A window of dense samples with NaN among them.
template <class T>
struct GapWindow {
  const double* taps = nullptr;  ///< Like the samples, they end in a vector of padding.
  double norm = 0;               ///< The taps' 1-norm, or 0 if that is near overflow.
  Triple kernel{};
  Triple shape{};
  const T* samples = nullptr;
  const std::uint16_t* skips =
      nullptr;  ///< For each sample, how many from it on are surely NaN. May be null.
};

struct WeightedSum {
  double sum = 0;
  double weight = 0;
};

struct NeighbourSums {
  static constexpr std::size_t most = 8;
  std::array<double, most> sums;
  std::array<double, most> weights;
};

template <class T>
struct GapCode {
  /// 0 for NaN, and 1 for the rest.
  void (*weigh)(const T* samples, T* weights, std::int64_t count);
  void (*weigh_wide)(const T* samples, double* weights, std::int64_t count);
  void (*zero_nan)(const T* samples, T* values, std::int64_t count);

  void (*rank)(const T* samples, Rank* ranks, std::int64_t count, Rank of_nan);
  /// Raises each rank to those at three distances after it. It overruns `count` by up to a vector.
  void (*dilate)(Rank* ranks, std::int64_t count, const Triple& distances);
  /// The least rank from `from` up, or `nan_rank`. It overruns likewise.
  Rank (*least_rank)(const Rank* ranks, std::int64_t count, Rank from);
  void (*mark_nan)(T* sums, const Rank* peaks, std::int64_t count);

  /// Divides sums by their shares, and appends `first` plus the index of each that cannot be trusted. Gives
  /// NaN where the peak is empty or NaN.
  void (*divide)(const Division<T>&, T* sums, const T* weights, const Rank* peaks, std::int64_t count,
                 std::int64_t first, std::vector<std::int64_t>& doubtful);
  WeightedSum (*sum_window)(const GapWindow<T>&);
  /// In one running sum, and without skips.
  WeightedSum (*sum_small_window)(const GapWindow<T>&);
  /// Likewise for the window and the next ones along x, with a lane for each, and returns how many those are.
  /// Its weights are too coarse for float64 results.
  std::int64_t (*sum_neighbours)(const GapWindow<T>&, NeighbourSums&);
};

template <class T>
[[nodiscard]] const GapCode<T>& gap_code();

}  // namespace faltung::convolution::cpu
