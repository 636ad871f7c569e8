#pragma once

// The vector loops of the transform. Complex numbers are split: an imaginary part lies a fixed number of
// elements after its real part.

#include <array>
#include <cstdint>

namespace faltung::floating {

constexpr std::array<int, 6> radices{2, 3, 4, 5, 6, 8};

/// One round of in-place butterflies. Forward, each is followed by its twiddles (decimation in frequency);
/// the inverse pass undoes that, up to a factor of the radix. Distances count elements.
template <class T>
struct RadixPass {
  T* data = nullptr;
  std::int64_t imaginary = 0;
  std::int64_t leg_pitch = 0;  ///< Between the inputs of one butterfly.
  std::int64_t length = 0;     ///< Of each leg: whole vectors, and whole runs.
  /// Neighbours that share their twiddles: whole vectors, or 1 where each lane has its own.
  std::int64_t run = 0;
  std::int64_t blocks = 1;  ///< Repeats with the same twiddles, each `radix * leg_pitch` after the last.
  /// For each run, or each vector if `run` is 1: the real and the imaginary part for leg 1, for leg 2, and
  /// so on, as scalars or as vectors.
  const T* twiddles = nullptr;
  bool starts_with_ones = false;  ///< Whether the first run's twiddles are all 1.
};

/// The loops of the best instruction set. Those that take a `count` need a multiple of `lanes * lanes`, and
/// a spectrum laid out like the data.
template <class T>
struct PassCode {
  using Butterflies = void (*)(const RadixPass<T>&);
  using Product = void (*)(T* data, const T* spectrum, std::int64_t imaginary, std::int64_t count);
  using ProductFrom = void (*)(const T* transformed, T* data, const T* spectrum, std::int64_t imaginary,
                               std::int64_t count);

  std::int64_t lanes;
  std::array<Butterflies, radices.back() + 1> forward;  ///< By radix.
  std::array<Butterflies, radices.back() + 1> inverse;
  /// Transforms across the lanes of each vector, and leaves each square of `lanes` vectors transposed.
  void (*transform_lanes)(T* data, std::int64_t imaginary, std::int64_t count);
  /// `transform_lanes`, the product with the spectrum and the inverse, in registers.
  Product convolve_lanes;
  Product multiply;
  /// The same two, for data that is fully transformed, lies elsewhere and is left as it is.
  ProductFrom convolve_lanes_from;
  ProductFrom multiply_from;
};

template <class T>
[[nodiscard]] PassCode<T> pass_code();

}  // namespace faltung::floating
