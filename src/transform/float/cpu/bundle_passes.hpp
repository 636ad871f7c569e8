#pragma once

// The vector loops over a bundle: as many lines as a vector has lanes, one in each lane. Slot j holds element
// j of every line, as a vector of real parts and then one of imaginary parts.
//
// `places` say where a line's real numbers are, in vectors from the bundle's start. Null means in order.

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/cpu/scratch.hpp"
#include "transform/float/cpu/roots.hpp"

namespace faltung::floating {

/// Beyond this prime, Bluestein's method is faster than a butterfly.
constexpr int largest_radix = 127;
constexpr int largest_unrolled_radix = 16;

/// In-place butterflies, each followed by its twiddles, on blocks of `radix * leg` slots.
template <class T>
struct BundlePass {
  int radix;
  std::int64_t leg;
  std::vector<T> twiddles;  ///< For each butterfly but the first, for each leg but the first: both parts.
  /// For a radix that is not unrolled. For k = 1, 3, 5 and so on, for j = 1 to radix / 2: the cosine and the
  /// sine of 2 pi j k / radix, and the same for k + 1.
  std::vector<T> matrix;
};

/// Multiplies element k of line j by the power j k of a root of unity.
template <class T>
struct Rotation {
  Roots roots;
  double sign;  ///< -1 conjugates `roots`.
  std::int64_t count;
  Scratch<T> across_lanes;  ///< The factors of the first bundle, laid out like it.
};

template <class T>
struct BundleCode {
  std::int64_t lanes;
  void (*pass)(const BundlePass<T>&, T* data, std::int64_t blocks);
  /// With a = x[k], b = conj x[last - k], e = weight (a + b) and o = twiddles[k] (a - b), sets x[k] = e + o
  /// and x[last - k] = conj (e - o).
  void (*mix_mirrored)(T* bundle, const std::int32_t* places, std::int64_t last, const T* twiddles, T weight);
  void (*clear_imaginary)(T* bundle, std::int64_t count);
  void (*conjugate)(T* bundle, std::span<const std::int32_t> slots);
  /// Turns half a spectrum of odd length into the real line re + im of the whole.
  void (*spread_parts)(T* bundle, std::int64_t length);
  /// Replaces (re, im) by (re + im, re - im).
  void (*mix_parts)(T* bundle, std::span<const std::int32_t> slots);
  void (*rotate)(T* bundle, const std::int32_t* places, const Rotation<T>&, std::int64_t first_line);
};

/// The loops of the best instruction set.
template <class T>
[[nodiscard]] BundleCode<T> bundle_code();

}  // namespace faltung::floating
