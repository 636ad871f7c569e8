#pragma once

#include <cstdint>

namespace faltung::convolution::gradient {

/// A tile of the cotangent, and the samples that one plane of taps meets for it. Both are dense.
template <class T>
struct TilePair {
  const T* weights;
  const T* samples;
  std::int64_t height, width;
  std::int64_t taps_down, taps_across;

  [[nodiscard]] std::int64_t sample_pitch() const { return width + taps_across - 1; }
};

/// Adds the tile's products to the sum of each tap.
void add_products(const TilePair<float>& tile, double* sums);
void add_products(const TilePair<double>& tile, double* sums);

}  // namespace faltung::convolution::gradient
