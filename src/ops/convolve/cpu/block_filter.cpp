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
      points_(
          static_cast<double>(volume(layout().shape) / (layout().transforms_x ? 1 : layout().shape[x_axis]))),
      spectrum_(std::move(spectrum)) {
  std::fill_n(spectrum_.data(), layout().elements(), T{0});
  const auto& [depth, height, width] = layout().shape;
  const Triple& kernel = problem.kernel;
  const std::int64_t leaf_size = layout().leaf_size;
  const double normalizer = 1 / points_;
  const double scale = std::ldexp(1.0, -tap_exponent_);
  // Where the columns stay apart, each needs its own copy of the kernel.
  const std::int64_t copies = layout().transforms_x ? 1 : width;
  const double* tap = taps.data();
  for (std::int64_t z = 0; z < kernel[z_axis]; ++z) {
    for (std::int64_t y = 0; y < kernel[y_axis]; ++y) {
      const std::int64_t row = (place_of(z, depth) * height + place_of(y, height)) * width;
      for (std::int64_t x = 0; x < kernel[x_axis]; ++x) {
        const std::int64_t place = row + place_of(x, width);
        T* const first = spectrum_.data() + place / leaf_size * layout().leaf_pitch + place % leaf_size;
        std::fill_n(first, copies, static_cast<T>(*tap++ * scale * normalizer));
      }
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
