#include "ops/convolve/cpu/pair_interpolator.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace faltung::convolution::cpu {
namespace {

/// Bands leave room for their error to be amplified so many times.
constexpr double room_in_bands = 128;

void leave(std::int64_t /*leaf*/, int /*part*/) {}

}  // namespace

template <class T>
PairInterpolator<T>::PairInterpolator(const PairPlan<T>& plan) : plan_(plan), weights_(plan.layout()) {}

template <class T>
bool PairInterpolator<T>::interpolate(PairSums<T>& sums) {
  const OrientedKernel<T>& kernel = sums.kernel().oriented;
  if (kernel.serial != serial_ || !gap_sum_) gap_sum_.emplace(plan_.problem, kernel.taps);
  serial_ = kernel.serial;
  sums.find_peaks(empty_rank);
  // Weights fade to nothing round a gap that holds a whole window, and only float64 can follow them far.
  const bool needs_wide =
      std::is_same_v<T, float> && (sums.peaks(0).has_empty() || sums.peaks(1).has_empty());
  if ((needs_wide || !divide_at_once(sums)) && !divide_in_bands(sums)) return false;
  for (const int part : {0, 1}) sum_doubtful(sums, part);
  weights_.for_each_leaf([&](std::int64_t leaf, int part) { sums.store(leaf, part); });
  return true;
}

/// Fails, and leaves the samples loaded, if bands would settle the doubtful pixels sooner than direct sums.
template <class T>
bool PairInterpolator<T>::divide_at_once(PairSums<T>& sums) {
  const BlockFilter<T>& filter = sums.kernel().filter;
  const Gain gain = filter.gain(1);
  filter.convolve(
      weights_,
      [&](std::int64_t leaf, int part) {
        gap_code<T>().weigh(sums.samples().leaf(leaf, part), weights_.leaf(leaf, part),
                            filter.layout().leaf_size);
      },
      [&](std::int64_t leaf, int part) {
        if (gain.first != 1 || gain.second != 1)
          band_code<T>().amplify(weights_.leaf(leaf, part), filter.layout().leaf_size, gain);
      });
  const std::optional<ErrorBound> bound = sums.sum_at_once(leave);
  if (!bound) return false;
  const Division<T> division = gap_sum_->division(*bound, filter.noise().unit_floor());
  divide(sums, division);

  std::int64_t curable = 0;
  for (const int part : {0, 1}) {
    curable += std::ranges::count_if(doubtful_[part], [&](std::int64_t index) {
      return std::is_same_v<T, float> ||
             std::abs(weights_.at(index, part) * division.per_weight) >= division.least_share;
    });
  }
  if (static_cast<double>(curable) * plan_.costs.gap_window <= 2 * plan_.costs.band) return true;
  sums.reload();
  return false;
}

template <class T>
bool PairInterpolator<T>::divide_in_bands(PairSums<T>& sums) {
  const double tolerance = sums.kernel().filter.noise().tolerance / room_in_bands;
  if (plan_.costs.band > sums.direct_seconds()) return false;
  // Float64 weights are there already.
  const double weight_error = std::is_same_v<T, float> ? sums.bands().weigh(sums.samples(), weights_)
                                                       : sums.kernel().filter.noise().unit_floor();
  const std::optional<ErrorBound> bound = sums.sum_in_bands(tolerance, leave);
  if (bound) divide(sums, gap_sum_->division(*bound, weight_error));
  return bound.has_value();
}

template <class T>
void PairInterpolator<T>::divide(const PairSums<T>& sums, const Division<T>& division) {
  const std::int64_t size = weights_.layout().leaf_size;
  for (std::vector<std::int64_t>& indices : doubtful_) indices.clear();
  weights_.for_each_leaf([&](std::int64_t leaf, int part) {
    if (!sums.is_wanted(leaf, part)) return;
    gap_code<T>().divide(division, sums.block().leaf(leaf, part), weights_.leaf(leaf, part),
                         sums.peaks(part).data() + leaf * size, size, leaf * size, doubtful_[part]);
  });
}

template <class T>
void PairInterpolator<T>::sum_doubtful(const PairSums<T>& sums, int part) {
  const std::vector<std::int64_t>& indices = doubtful_[part];
  if (indices.empty()) return;
  const Triple& shape = weights_.layout().shape;
  const Pair& pair = sums.pair();
  samples_.resize(volume(shape) + GapSum<T>::padding);
  plan_.reader.read(pair.item, {pair.outputs[part].origin, shape},
                    dense_grid(samples_.data(), shape[y_axis], shape[x_axis]));
  const std::span<const T> results = gap_sum_->interpolate(samples_.data(), shape, indices);
  for (std::size_t index = 0; index < results.size(); ++index)
    sums.block().at(indices[index], part) = results[index];
}

template <class T>
std::int64_t PairInterpolator<T>::bytes() const {
  return weights_.bytes() + (gap_sum_ ? gap_sum_->bytes() : 0) +
         static_cast<std::int64_t>(samples_.size() * sizeof(T) +
                                   (doubtful_[0].capacity() + doubtful_[1].capacity()) *
                                       sizeof(std::int64_t));
}

template class PairInterpolator<float>;
template class PairInterpolator<double>;

}  // namespace faltung::convolution::cpu
