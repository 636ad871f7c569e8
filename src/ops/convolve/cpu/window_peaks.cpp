#include "ops/convolve/cpu/window_peaks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "ops/convolve/cpu/box_io.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
Rank* WindowPeaks<T>::start(const Triple& shape) {
  constexpr std::size_t widest_vector = 32;
  shape_ = shape;
  ranks_.resize(std::max(ranks_.size(), volume(shape) + widest_vector));
  return ranks_.data();
}

template <class T>
void WindowPeaks<T>::reshape(const Triple& shape, Rank beyond) {
  const Triple old_shape = shape_;
  const std::vector<Rank> old = std::exchange(ranks_, {});
  Rank* const ranks = start(shape);
  std::ranges::fill(ranks_, beyond);
  for (std::int64_t z = 0; z < std::min(shape[z_axis], old_shape[z_axis]); ++z) {
    for (std::int64_t y = 0; y < std::min(shape[y_axis], old_shape[y_axis]); ++y) {
      std::copy_n(&old[index_in(old_shape, {z, y, 0})], std::min(shape[x_axis], old_shape[x_axis]),
                  ranks + index_in(shape, {z, y, 0}));
    }
  }
}

template <class T>
void WindowPeaks<T>::dilate(const Triple& kernel, const Triple& outputs) {
  const Triple shape = shape_;
  Triple reach = shape;
  for (std::size_t axis = 0; axis < 3; ++axis)
    reach[axis] = std::max(shape[axis], outputs[axis] + kernel[axis] - 1);
  if (reach != shape) reshape(reach, zero_rank);
  dilate_inside(kernel, outputs);
  if (reach != shape) reshape(shape, nan_rank);
}

/// Windows that run over the end of a row or a plane belong to no output.
template <class T>
void WindowPeaks<T>::dilate_inside(const Triple& kernel, const Triple& outputs) {
  constexpr std::int64_t long_pass = 1 << 20;
  const Triple strides{shape_[y_axis] * shape_[x_axis], shape_[x_axis], 1};
  const auto last = [](const Triple& extent) { return Triple{extent[0] - 1, extent[1] - 1, extent[2] - 1}; };
  if (volume(outputs) > 0) {
    std::int64_t count = index_in(shape_, last(outputs)) + index_in(shape_, last(kernel)) + 1;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      for (std::int64_t covered = 1; covered < kernel[axis]; covered *= 4) {
        const auto distance = [&](int times) {
          return std::min(times * covered, kernel[axis] - covered) * strides[axis];
        };
        count -= distance(3);
        if (count > long_pass) Interruption::poll();
        gap_code<T>().dilate(ranks_.data(), count, {distance(1), distance(2), distance(3)});
      }
    }
  }
  auto unwanted = ranks_.begin();
  for (std::int64_t z = 0; z < outputs[z_axis]; ++z) {
    for (std::int64_t y = 0; y < outputs[y_axis]; ++y) {
      const auto row = ranks_.begin() + index_in(shape_, {z, y, 0});
      std::fill(unwanted, row, nan_rank);
      unwanted = row + outputs[x_axis];
    }
  }
  std::fill(unwanted, ranks_.end(), nan_rank);
}

template <class T>
bool WindowPeaks<T>::has_empty() const {
  return gap_code<T>().least_rank(data(), volume(shape_), empty_rank) == empty_rank;
}

template <class T>
double WindowPeaks<T>::faintest() const {
  using Bits = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
  const Rank least = gap_code<T>().least_rank(data(), volume(shape_), zero_rank + 1);
  if (least == nan_rank) return std::numeric_limits<double>::infinity();
  return std::bit_cast<T>(static_cast<Bits>(least - zero_rank) << rank_shift<T>);
}

template class WindowPeaks<float>;
template class WindowPeaks<double>;

}  // namespace faltung::convolution::cpu
