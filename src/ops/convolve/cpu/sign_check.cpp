#include "ops/convolve/cpu/sign_check.hpp"

#include <algorithm>

#include "ops/convolve/cpu/scans.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
bool SignCheck<T>::find(const T* sums, const Triple& extent, T floor) {
  // One window may overrun the time, but not many.
  constexpr double always_tried = 4;
  const Triple& shape = plan_.layout().leaf_shape;
  const auto find_under = scan_code<T>().find_under;
  found_.clear();
  if (seconds_left_ < 0) return false;
  const double most = always_tried + seconds_left_ / plan_.costs.lone_output;
  for (std::int64_t z = 0; z < extent[z_axis]; ++z) {
    for (std::int64_t y = 0; y < extent[y_axis]; ++y) {
      find_under(sums, index_in(shape, {z, y, 0}), extent[x_axis], floor, found_);
      if (static_cast<double>(found_.size()) <= most) continue;
      found_.clear();
      return false;
    }
  }
  return true;
}

template <class T>
void SignCheck<T>::settle(T* sums, std::initializer_list<Window> windows, const Triple& origin) {
  for (const std::int64_t index : found_) {
    const Triple output = moved(origin, place_in(plan_.layout().leaf_shape, index));
    Sums direct;
    if (std::ranges::none_of(windows, [&](const Window& each) { return add_up(direct, each, output); }))
      sums[index] = static_cast<T>(direct.positive + direct.negative);
  }
  found_.clear();
}

template <class T>
bool SignCheck<T>::add_up(Sums& sums, const Window& window, const Triple& output) {
  constexpr std::int64_t stretch = 32;  // Of a row, read at a time.
  constexpr double read_seconds = 40e-9;
  constexpr double tap_seconds = 2e-9;
  const Problem& problem = plan_.problem;
  Box met{{}, problem.kernel};  // The taps that may meet samples other than zero.
  for (std::size_t axis = 0; axis < 3 && pads_with_zeros(problem); ++axis) {
    const std::int64_t first = problem.lead[axis] - output[axis];
    met.origin[axis] = std::max<std::int64_t>(first, 0);
    met.extent[axis] =
        std::max<std::int64_t>(std::min(first + problem.input[axis], met.extent[axis]) - met.origin[axis], 0);
  }
  const auto [depth, height, width] = met.extent;
  auto& [positive, negative] = sums;
  std::int64_t reads = 0;
  for (std::int64_t turn = 0; turn < depth * height; ++turn) {
    // The first rows may all hold the fill value, or lie under the kernel's rim of zeros.
    const std::int64_t row = (depth / 2 * height + height / 2 + turn) % (depth * height);
    const Triple start = moved(met.origin, {row / height, row % height, 0});
    const double* tap = window.taps.data() + index_in(problem.kernel, start);
    for (std::int64_t x = 0; x < width; x += stretch) {
      row_.resize(std::min(stretch, width - x));
      if (++reads % 64 == 0) Interruption::poll();
      seconds_left_ -= read_seconds + tap_seconds * static_cast<double>(row_.size());
      plan_.reader.read(window.item, {moved(moved(output, start), {0, 0, x}), {1, 1, std::ssize(row_)}},
                        dense_grid(row_.data(), 1, std::ssize(row_)));
      for (const T sample : row_) {
        const double product = window.sign * *tap++ * sample;
        positive += std::max(product, 0.0);
        negative += std::min(product, 0.0);
        if (positive > 0 && negative < 0) return true;
      }
    }
  }
  return false;
}

template class SignCheck<float>;
template class SignCheck<double>;

}  // namespace faltung::convolution::cpu
