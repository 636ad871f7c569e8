#pragma once

#include <cstdint>
#include <vector>

#include "faltung/array.hpp"
#include "ops/convolve/problem.hpp"

namespace faltung::bench {

/// SplitMix64, which fills a large image in a fraction of the standard engines' time.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// In [0, 1).
  double uniform() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<std::int64_t>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
  }

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(uniform() * static_cast<double>(limit));
  }

 private:
  std::uint64_t state_;
};

/// A host array of values that float32 holds exactly: in [-1, 1] for floats, and up to 16 bits for integers.
[[nodiscard]] Array random_image(ElementType type, const Shape& shape);

/// A dense host array of `type` with the values of a host view.
[[nodiscard]] Array converted(const ConstView& source, ElementType type);

/// An array on `device` whose bits are all ones, which is NaN for floats.
[[nodiscard]] Array poisoned(ElementType type, const Shape& shape, std::string_view device);

/// A shape of up to three axes, with ones before it.
[[nodiscard]] Triple triple_of(const Shape& shape);

/// The indices of the element at `index` in C order.
[[nodiscard]] Triple place_of(std::int64_t index, const Triple& extents);

/// The index that each tap of a `same` convolution reads along an axis, or -1 for the fill.
[[nodiscard]] std::vector<std::int64_t> window_sources(std::int64_t output, std::int64_t taps,
                                                       std::int64_t extent, Boundary boundary);

}  // namespace faltung::bench
