#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <vector>

#include "faltung/array.hpp"

/// Kernels that are described, not listed. `convolve` and `ConvolutionPlan` take them in place of a view.
namespace faltung::kernels {

/// A list with a value for each of the kernel's axes, or a scalar for all of them.
template <class T>
struct PerAxis {
  PerAxis(T scalar) : values{scalar}, is_scalar(true) {}
  PerAxis(std::initializer_list<T> list) : values(list) {}
  PerAxis(std::vector<T> list) : values(std::move(list)) {}

  [[nodiscard]] T operator[](std::size_t axis) const { return values[is_scalar ? 0 : axis]; }

  std::vector<T> values;
  bool is_scalar = false;
};

/// The taps along each axis, slowest first. The kernel is their outer product.
using Lines = std::vector<std::vector<double>>;

/// One that was made of scalars alone spans the filtered axes, which are all of the image's unless `axes`
/// names some. Any other has a rank of its own, and applies as an array of that rank would.
class Kernel {
 public:
  /// How the functions below describe a kernel. One of `line` and `taps` is set.
  struct Definition {
    std::size_t rank = 0;
    bool is_built_in = true;
    std::function<std::int64_t(std::size_t axis)> extent = {};
    std::function<std::vector<double>(std::size_t axis)> line = {};
    std::function<Array(const Shape& shape)> taps = {};
  };
  explicit Kernel(Definition definition);

  /// 0 if it spans the filtered axes.
  [[nodiscard]] std::size_t rank() const { return definition_.rank; }
  /// Whether its boundary defaults to `reflect`.
  [[nodiscard]] bool is_built_in() const { return definition_.is_built_in; }
  [[nodiscard]] bool is_separable() const { return definition_.line != nullptr; }

  /// The next three describe it over `rank` axes.
  [[nodiscard]] Shape shape(std::size_t rank) const;
  /// Empty unless it is separable.
  [[nodiscard]] Lines lines(std::size_t rank) const;
  /// Every tap, as float64 on the host.
  [[nodiscard]] Array taps(std::size_t rank) const;

 private:
  Definition definition_;
};

struct GaussianOptions {
  /// Of the derivative, which is taken per pixel.
  PerAxis<int> order = 0;
  /// The taps end so many standard deviations from the centre.
  double truncate = 4;
  /// The size of a pixel, in the unit of sigma.
  PerAxis<double> spacing = 1.0;
};

/// The taps of SciPy's `gaussian_filter`. A sigma of 0 leaves its axis alone.
[[nodiscard]] Kernel gaussian(const PerAxis<double>& sigma, const GaussianOptions& options = {});

/// The mean of `size` samples along each axis.
[[nodiscard]] Kernel box(const PerAxis<std::int64_t>& size);

/// The mean of the samples within `radius` of the centre, where a pixel measures `spacing`.
[[nodiscard]] Kernel disk(const PerAxis<double>& radius, const PerAxis<double>& spacing = 1.0);

/// It is no built-in, so its boundary defaults to `constant`.
[[nodiscard]] Kernel separable(Lines lines);

}  // namespace faltung::kernels
