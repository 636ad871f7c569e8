#include "convolve/cpu/kernel_spectrum.hpp"

#include <algorithm>
#include <cmath>

namespace faltung::cpu {
namespace {

/// The power of two to take out of the taps. What stays in is safe with any sample that is not exceptional.
int excess_exponent(Taps taps) {
  constexpr int safe_exponent = 20;
  double largest = 0;
  for (const double tap : taps) largest = std::max(largest, std::abs(tap));
  if (largest == 0) return 0;
  const int exponent = std::ilogb(largest);
  return std::abs(exponent) <= safe_exponent ? 0 : std::max(exponent, -1022);
}

/// Tap j goes to place -j, cyclically.
std::int64_t place_of(std::int64_t tap, std::int64_t length) { return tap == 0 ? 0 : length - tap; }

}  // namespace

template <class T>
KernelSpectrum<T>::KernelSpectrum(const BlockTransform<T>& transform, const Triple& kernel, Taps taps)
    : values(transform.layout().elements()), scale(std::ldexp(1.0, excess_exponent(taps))) {
  const BlockLayout& layout = transform.layout();
  const auto& [depth, height, width] = layout.shape;
  const double normalizer = 1 / static_cast<double>(depth * height * (layout.transforms_x ? width : 1));
  const double unscale = 1 / scale;
  // Where the columns stay apart, each needs its own copy of the kernel.
  const std::int64_t copies = layout.transforms_x ? 1 : width;
  const double* tap = taps.data();
  for (std::int64_t z = 0; z < kernel[z_axis]; ++z) {
    for (std::int64_t y = 0; y < kernel[y_axis]; ++y) {
      const std::int64_t row = (place_of(z, depth) * height + place_of(y, height)) * width;
      for (std::int64_t x = 0; x < kernel[x_axis]; ++x) {
        const std::int64_t place = row + place_of(x, width);
        T* const first =
            values.data() + place / layout.leaf_size * layout.leaf_pitch + place % layout.leaf_size;
        std::fill_n(first, copies, static_cast<T>(*tap++ * unscale * normalizer));
      }
    }
  }
  transform.forward(values.data());
}

template struct KernelSpectrum<float>;
template struct KernelSpectrum<double>;

}  // namespace faltung::cpu
