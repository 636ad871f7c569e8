#pragma once

// The vector loops that look at samples and change none.

#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/box_io.hpp"

namespace faltung::convolution::cpu {

struct Scan {
  double peak = 0;
  double least = 0;  ///< The least magnitude but zero, or infinity.
  double squares = 0;
  bool has_nan = false;
  bool has_infinity = false;
};

template <class T>
struct ScanCode {
  /// Of whole vectors. It sets no flag: where a sample is not finite, nor is `squares`.
  Scan (*scan)(const T* samples, std::int64_t count);
  /// Likewise, of dense rows that it copies, which hides the scan behind the wait for memory. Only the
  /// squares are scaled.
  Scan (*scan_copying)(const Grid& from, T* to, const Triple& extent, T scale);
  /// Of the samples with magnitudes under `ceiling`, which are scaled before they are squared. The flags tell
  /// of all.
  Scan (*scan_under)(const T* samples, std::int64_t count, T ceiling, T scale);

  /// Appends the indices of magnitudes from `least` to `most`, in whole vectors.
  void (*find_between)(const T* samples, std::int64_t count, T least, T most,
                       std::vector<std::int64_t>& found);

  /// Appends the indices of magnitudes under `floor` among `count` samples from `first` on. It reads whole
  /// vectors.
  void (*find_under)(const T* samples, std::int64_t first, std::int64_t count, T floor,
                     std::vector<std::int64_t>& found);

  std::int64_t (*count_nan)(const T* samples, std::int64_t count);
  /// Appends the indices of NaN among `count` samples from `first` on. It reads whole vectors.
  void (*find_nan)(const T* samples, std::int64_t first, std::int64_t count,
                   std::vector<std::int64_t>& found);
};

template <class T>
[[nodiscard]] const ScanCode<T>& scan_code();

}  // namespace faltung::convolution::cpu
