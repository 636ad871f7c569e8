#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::kernels {
namespace {

constexpr int highest_order = 32;

/// Finds the rank that a kernel's lists share.
class Rank {
 public:
  template <class T>
  Rank& with(std::string_view name, const PerAxis<T>& given) {
    if (given.is_scalar) return *this;
    if (given.values.empty()) reject("{} is empty; expected a value for each axis, or one for all", name);
    if (count_ != 0 && count_ != given.values.size()) {
      reject("{} has {} values, but {} has {}; expected as many, or one for all", name, given.values.size(),
             first_, count_);
    }
    count_ = given.values.size();
    first_ = name;
    return *this;
  }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::size_t count_ = 0;
  std::string_view first_;
};

void require_widths(std::string_view name, const PerAxis<double>& widths) {
  for (const double width : widths.values) {
    if (!std::isfinite(width) || width < 0)
      reject("{} is {}; expected a finite value of 0 or more", name, width);
  }
}

void require_spacing(const PerAxis<double>& spacing) {
  for (const double step : spacing.values) {
    if (!std::isfinite(step) || step <= 0) reject("spacing is {}; expected a finite value above 0", step);
  }
}

std::int64_t checked_extent(double taps) {
  if (!(taps <= most_listed_taps)) reject("the kernel would be {:g} taps wide; the limit is 2^24", taps);
  return static_cast<std::int64_t>(taps);
}

/// The coefficients, from the constant up, of the p for which p(t) exp(-t^2 / 2) is that derivative of the
/// bell. Each derivative turns p into p' - t p.
std::vector<double> derivative_polynomial(int order) {
  std::vector<double> polynomial{1};
  for (int step = 0; step < order; ++step) {
    std::vector<double> next(polynomial.size() + 1);
    for (std::size_t power = 0; power < polynomial.size(); ++power) {
      if (power > 0) next[power - 1] += static_cast<double>(power) * polynomial[power];
      next[power + 1] -= polynomial[power];
    }
    polynomial = std::move(next);
  }
  return polynomial;
}

/// SciPy skips an axis with a smaller sigma, whatever the order.
bool is_negligible(double sigma) { return sigma <= 1e-15; }

std::int64_t gaussian_extent(double sigma, double truncate) {
  return is_negligible(sigma) ? 1 : checked_extent(2 * std::floor(truncate * sigma + 0.5) + 1);
}

std::vector<double> gaussian_line(double sigma, int order, double truncate) {
  if (is_negligible(sigma)) return {1};
  const std::int64_t radius = gaussian_extent(sigma, truncate) / 2;
  const std::vector<double> polynomial = derivative_polynomial(order);
  std::vector<double> line;
  long double sum = 0;
  for (std::int64_t place = -radius; place <= radius; ++place) {
    const double t = static_cast<double>(place) / sigma;
    const double bell = std::exp(-0.5 * t * t);
    const auto horner = [t](double value, double coefficient) { return value * t + coefficient; };
    line.push_back(bell * std::accumulate(polynomial.rbegin(), polynomial.rend(), 0.0, horner));
    sum += bell;
  }
  const double divisor = static_cast<double>(sum) * std::pow(sigma, order);
  for (double& tap : line) tap /= divisor;
  return line;
}

/// `reach` gives the radius in pixels along an axis.
Array disk_taps(const Shape& shape, const std::function<double(std::size_t)>& reach) {
  std::vector<double> squares{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t half = shape[axis] / 2;
    if (half == 0) continue;
    const double radius = reach(axis);
    std::vector<double> wider;
    wider.reserve(squares.size() * shape[axis]);
    for (const double square : squares) {
      for (std::int64_t place = -half; place <= half; ++place)
        wider.push_back(square + static_cast<double>(place * place) / (radius * radius));
    }
    squares = std::move(wider);
  }
  const auto count = std::ranges::count_if(squares, [](double square) { return square <= 1; });
  Array taps(ElementType::float64, shape);
  std::ranges::transform(squares, taps.data<double>(),
                         [&](double square) { return square <= 1 ? 1 / static_cast<double>(count) : 0; });
  return taps;
}

}  // namespace

Kernel gaussian(const PerAxis<double>& sigma, const GaussianOptions& options) {
  require_widths("sigma", sigma);
  require_widths("truncate", options.truncate);
  require_spacing(options.spacing);
  for (const int order : options.order.values) {
    if (order < 0 || order > highest_order) reject("order is {}; expected 0 to {}", order, highest_order);
  }
  const auto pixels = [sigma, spacing = options.spacing](std::size_t axis) {
    return sigma[axis] / spacing[axis];
  };
  return Kernel(
      {.rank =
           Rank().with("sigma", sigma).with("order", options.order).with("spacing", options.spacing).count(),
       .extent = [=](std::size_t axis) { return gaussian_extent(pixels(axis), options.truncate); },
       .line =
           [=](std::size_t axis) {
             return gaussian_line(pixels(axis), options.order[axis], options.truncate);
           }});
}

Kernel box(const PerAxis<std::int64_t>& size) {
  for (const std::int64_t width : size.values) {
    if (width < 1) reject("the size of the box is {}; expected 1 or more", width);
  }
  return Kernel(
      {.rank = Rank().with("size", size).count(),
       .extent = [=](std::size_t axis) { return checked_extent(static_cast<double>(size[axis])); },
       .line =
           [=](std::size_t axis) { return std::vector(size[axis], 1 / static_cast<double>(size[axis])); }});
}

Kernel disk(const PerAxis<double>& radius, const PerAxis<double>& spacing) {
  require_widths("the radius", radius);
  require_spacing(spacing);
  // Samples on the rim count, although a pixel's size is rounded, in many files to float32.
  const bool is_in_pixels = std::ranges::all_of(spacing.values, [](double step) { return step == 1; });
  const double slack = is_in_pixels ? 1 + 1e-14 : 1 + 1e-6;
  const auto reach = [=](std::size_t axis) { return slack * radius[axis] / spacing[axis]; };
  return Kernel({.rank = Rank().with("the radius", radius).with("spacing", spacing).count(),
                 .extent = [=](std::size_t axis) { return checked_extent(2 * std::floor(reach(axis)) + 1); },
                 .taps = [=](const Shape& shape) { return disk_taps(shape, reach); }});
}

}  // namespace faltung::kernels
