#include "ops/convolve/cpu/block_filter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace faltung::convolution::cpu {
namespace {

/// The power of two to take out of the taps. What stays in is safe with samples that need no scaling.
int excess_tap_exponent(int exponent) {
  constexpr int safe_exponent = 20;
  return std::abs(exponent) <= safe_exponent ? 0 : std::max(exponent, -1022);
}

/// Tap j goes to place -j, cyclically.
std::int64_t place_of(std::int64_t tap, std::int64_t length) { return tap == 0 ? 0 : length - tap; }

Problem summed_in(ElementType type, Problem problem) {
  problem.sum_type = type;
  return problem;
}

}  // namespace

template <class T>
BlockFilter<T>::BlockFilter(const Problem& problem, Taps taps, const floating::BlockTransform<T>& transform,
                            Scratch<T> spectrum)
    : transform_(transform),
      noise_(summed_in(element_type_of<T>(), problem), taps),
      tap_exponent_(excess_tap_exponent(noise_.exponent)),
      raw_norm_(std::ldexp(noise_.norm, noise_.exponent - tap_exponent_)),
      points_(static_cast<double>(layout().shape[z_axis] * layout().shape[y_axis] *
                                  (layout().transforms_x ? layout().shape[x_axis] : 1))),
      spectrum_(std::move(spectrum)) {
  std::fill_n(spectrum_.data(), layout().elements(), T{0});
  const auto& [depth, height, width] = layout().shape;
  const Triple& kernel = problem.kernel;
  const std::int64_t leaf_size = layout().leaf_size;
  const double normalizer = 1 / points_;
  const double scale = std::ldexp(1.0, -tap_exponent_);
  // Where the columns stay apart, each needs its own copy of the kernel.
  const std::int64_t copies = layout().transforms_x ? 1 : width;
  for (std::int64_t row = 0; row < std::ssize(taps) / kernel[x_axis]; ++row) {
    const std::int64_t z = row / kernel[y_axis] % kernel[z_axis];
    const std::int64_t start = (place_of(z, depth) * height + place_of(row % kernel[y_axis], height)) * width;
    T* const part = spectrum_.data() + row / (kernel[z_axis] * kernel[y_axis]) * layout().imaginary;
    const double* const line = &taps[row * kernel[x_axis]];
    const auto value = [&](std::int64_t x) { return static_cast<T>(line[x] * scale * normalizer); };
    const auto at = [&](std::int64_t place) {
      return part + place / leaf_size * layout().leaf_pitch + place % leaf_size;
    };
    std::fill_n(at(start), copies, value(0));
    // The others run backwards from the end of the row, a leaf at a time.
    for (std::int64_t x = 1; x < kernel[x_axis];) {
      const std::int64_t place = start + width - x;
      const std::int64_t count = std::min(kernel[x_axis] - x, place % leaf_size + 1);
      T* const last = at(place);
      for (std::int64_t index = 0; index < count; ++index) last[-index] = value(x + index);
      x += count;
    }
  }
  transform_.forward(spectrum_.data());
}

template <class T>
Gain BlockFilter<T>::gain(double divisor) const {
  if (divisor == 1 && tap_exponent_ == 0) return {};
  const int own = std::ilogb(divisor);
  const int exponent = own + tap_exponent_;
  return {std::ldexp(divisor, exponent / 2 - own), std::ldexp(1.0, exponent - exponent / 2)};
}

template class BlockFilter<float>;
template class BlockFilter<double>;

}  // namespace faltung::convolution::cpu
