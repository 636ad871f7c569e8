#pragma once

// The vector loops before and after the transform of a band. Counts are whole vectors of the wider type.

#include <cstdint>

namespace faltung::convolution::cpu {

/// A factor in two halves, since a power of two between samples and sums may lie outside their type.
struct Gain {
  double first = 1;
  double second = 1;
};

/// Rows of taps, times one sample.
template <class T>
struct Products {
  T sample = 0;
  const T* taps = nullptr;
  std::int64_t taps_pitch = 0;
  T* sums = nullptr;
  std::int64_t sums_pitch = 0;
  std::int64_t rows = 0;
  std::int64_t width = 0;  ///< Any. Both arrays end in a vector of padding.
};

template <class T>
struct BandCode {
  /// Scales the samples of magnitudes from `least` to under `ceiling`, and gives zero for the others and NaN.
  void (*select)(const T* samples, T* to, std::int64_t count, T least, T ceiling, T scale);
  void (*select_wide)(const T* samples, double* to, std::int64_t count, double least, double ceiling,
                      double scale);

  /// Zeroes the sums under `floor`. Returns the sum of their squares over that of the floor.
  double (*flush)(T* sums, std::int64_t count, T floor);

  void (*amplify)(T* sums, std::int64_t count, Gain gain);
  /// Stores the amplified terms plus what came `before`, which may be null.
  void (*add_wide)(const double* terms, const T* before, T* sums, std::int64_t count, Gain gain);
  void (*add_products)(const Products<T>&);
};

template <class T>
[[nodiscard]] const BandCode<T>& band_code();

}  // namespace faltung::convolution::cpu
