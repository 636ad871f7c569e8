#pragma once

/// Seeded images and kernels of one to three axes, on which a transform's rounding would show.

#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "reference/tensor.hpp"

namespace faltung::test {

/// One element of an array that is being made. Missing axes have the index 0 and the extent 1.
class Site {
 public:
  Site(const Shape& shape, std::uint64_t seed);

  double z = 0;
  double y = 0;
  double x = 0;

  /// The next random number, in [0, 1) and in [-1, 1).
  double uniform();
  double noise() { return 2 * uniform() - 1; }

  /// A random number in [0, 1) that all elements of a cube of `side` share.
  [[nodiscard]] double of_cube(double side) const;

  /// From -1 at the first element to 1 at the last, along z, y and x.
  [[nodiscard]] std::array<double, 3> centred() const;
  [[nodiscard]] double squared_radius() const;

  /// Moves on in C order. False after the last element.
  bool advance();

 private:
  std::array<double, 3> extents_{1, 1, 1};
  std::uint64_t seed_;
  std::mt19937_64 engine_;
};

using Painter = std::function<double(Site&)>;

[[nodiscard]] reference::Tensor painted(const Shape& shape, const Painter& painter, std::uint64_t seed = 1);

struct Scene {
  std::string name;
  Painter painter;
};

/// Finite data that spans the range of `type`: float32 or float64.
[[nodiscard]] std::vector<Scene> hard_scenes(ElementType type);

/// Each is 1 where a sample stays, and NaN or an infinity where that replaces it.
[[nodiscard]] std::vector<Scene> gap_patterns();

/// One of either list.
[[nodiscard]] Painter scene_named(const std::string& name, ElementType type = ElementType::float32);

[[nodiscard]] Painter with_gaps(const Painter& scene, const Painter& gaps);

/// float64 taps whose magnitudes sum to 1, so that no finite sample overflows.
[[nodiscard]] Array kernel_of(const Shape& shape, const Painter& painter);

/// "bell" is not separable and has tails of 1e-10, and "gaussian" is separable. "disk", "ring" and "delta"
/// have zero taps. "box", "positive" and "negative" have one sign, and "random" and "ripple" have both.
[[nodiscard]] Array kernel_named(const std::string& name, const Shape& shape);

}  // namespace faltung::test
