/// Debye's integral for the field at radius r and depth z, with k = 2 pi index / wavelength:
///     U(r, z) = integral over the aperture's angles t of J0(k r sin t) exp(i k z cos t) sin t cos t dt.
/// |U|^2 is tabulated along r for each plane of voxels, and then integrated over each pixel.

#include "ops/convolve/kernels/diffraction.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/fail.hpp"

namespace faltung::kernels {
namespace {

using std::numbers::pi;

constexpr double radii_per_width = 40;
constexpr double most_products = 2e10;
constexpr double most_angles = 2048;

struct Node {
  double place;
  double weight;
};
using Rule = std::vector<Node>;

/// Gauss and Legendre's rule for the mean from -1/2 to 1/2.
Rule gauss_rule(int count) {
  Rule rule;
  for (int root = 0; root < count; ++root) {
    double x = std::cos(pi * (root + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 6; ++step) {
      double value = 1;
      double lower = 0;
      for (int degree = 1; degree <= count; ++degree)
        lower = std::exchange(value, ((2 * degree - 1) * x * value - (degree - 1) * lower) / degree);
      slope = count * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    rule.push_back({x / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

/// Enough for a function with so many cycles at most.
int nodes_for(double cycles) { return cycles == 0 ? 1 : static_cast<int>(std::ceil(1.8 * cycles + 2.5)); }

/// The plane waves that make up the field, at evenly spaced radii.
class Waves {
 public:
  Waves(const Objective& objective, int angles, std::size_t radii) : radii_(radii) {
    const double aperture = std::asin(objective.na / objective.index);
    const double k = 2 * pi * objective.index / objective.wavelength;
    const double step = objective.width() / radii_per_width;
    for (const Node& node : gauss_rule(angles)) {
      const double angle = (node.place + 0.5) * aperture;
      const double across = k * std::sin(angle) * step;
      const double weight = node.weight * std::sin(2 * angle) / aperture;
      lags_.push_back(2 * k * std::pow(std::sin(angle / 2), 2));
      for (std::size_t radius = 0; radius < radii; ++radius)
        amplitudes_.push_back(weight * ::j0(across * static_cast<double>(radius)));
    }
  }

  /// The mean intensity at each radius, over a slab around `depth`.
  [[nodiscard]] std::vector<double> profile(double depth, double thickness, const Rule& rule) const {
    std::vector<double> intensity(radii_);
    for (const Node& node : rule) {
      std::vector<double> real(radii_);
      std::vector<double> imaginary(radii_);
      for (std::size_t wave = 0; wave < lags_.size(); ++wave) {
        const double phase = lags_[wave] * (depth + node.place * thickness);
        const double cosine = std::cos(phase);
        const double sine = std::sin(phase);
        for (std::size_t radius = 0; radius < radii_; ++radius) {
          real[radius] += cosine * amplitudes_[wave * radii_ + radius];
          imaginary[radius] += sine * amplitudes_[wave * radii_ + radius];
        }
      }
      for (std::size_t radius = 0; radius < radii_; ++radius)
        intensity[radius] +=
            node.weight * (real[radius] * real[radius] + imaginary[radius] * imaginary[radius]);
    }
    return intensity;
  }

 private:
  std::size_t radii_;
  std::vector<double> lags_;  ///< Of each wave's phase behind the axial one, per unit of depth.
  std::vector<double> amplitudes_;
};

/// By the cubic through four entries. The profile is even.
double interpolated(const std::vector<double>& profile, double radius) {
  const auto index = static_cast<std::size_t>(radius);
  const double t = radius - static_cast<double>(index);
  const double outer = (t + 1) * profile[index + 2] - (t - 2) * profile[index == 0 ? 1 : index - 1];
  const double inner = (t - 1) * profile[index] - t * profile[index + 1];
  return t * (t - 1) * outer / 6 + (t + 1) * (t - 2) * inner / 2;
}

/// How a pixel is sampled along one axis.
struct Side {
  double step;  ///< In entries of the profile.
  Rule rule;
};

double over_pixel(const std::vector<double>& profile, const Side& down, const Side& along, std::int64_t y,
                  std::int64_t x) {
  double sum = 0;
  for (const Node& row : down.rule) {
    const double v = (static_cast<double>(y) + row.place) * down.step;
    for (const Node& column : along.rule) {
      const double u = (static_cast<double>(x) + column.place) * along.step;
      sum += row.weight * column.weight * interpolated(profile, std::sqrt(u * u + v * v));
    }
  }
  return std::max(sum, 0.0);
}

void store_mirrored(double value, const Triple& offset, const Triple& shape, double* taps) {
  double* const focus = taps + volume(shape) / 2;
  for (const std::int64_t z : {-offset[0], offset[0]}) {
    for (const std::int64_t y : {-offset[1], offset[1]}) {
      for (const std::int64_t x : {-offset[2], offset[2]}) focus[(z * shape[1] + y) * shape[2] + x] = value;
    }
  }
}

}  // namespace

double Objective::depth() const {
  return wavelength * (index + std::sqrt((index - na) * (index + na))) / (na * na);
}

void diffract(const Objective& objective, const std::array<double, 3>& steps, const Triple& shape,
              double* taps) {
  const auto reach = [&](Axis axis) { return steps[axis] * static_cast<double>(shape[axis]) / 2; };
  const auto side = [&](Axis axis) {
    const double widths = steps[axis] / objective.width();
    return Side{widths * radii_per_width, gauss_rule(nodes_for(2 * widths))};
  };
  const Side down = side(y_axis);
  const Side along = side(x_axis);
  const Rule slab = gauss_rule(nodes_for(steps[z_axis] / objective.depth()));
  const double widths = std::hypot(reach(y_axis), reach(x_axis)) / objective.width();
  const double radii = widths * radii_per_width + 4;
  const double angles = 2.5 * (widths + reach(z_axis) / objective.depth()) + 16;
  const std::int64_t planes = shape[z_axis] / 2 + 1;
  const auto slices = static_cast<double>(std::ssize(slab) * planes);
  const auto points = static_cast<double>(volume(shape) * std::ssize(down.rule) * std::ssize(along.rule));
  if (angles > most_angles || slices * radii * angles + points > most_products)
    reject("the PSF would reach too many wavelengths from the focus to be computed; give a smaller size");

  const Waves waves(objective, static_cast<int>(angles), static_cast<std::size_t>(radii));
  for (std::int64_t z = 0; z <= shape[z_axis] / 2; ++z) {
    const std::vector<double> profile =
        waves.profile(static_cast<double>(z) * steps[z_axis], steps[z_axis], slab);
    for (std::int64_t y = 0; y <= shape[y_axis] / 2; ++y) {
      for (std::int64_t x = 0; x <= shape[x_axis] / 2; ++x)
        store_mirrored(over_pixel(profile, down, along, y, x), {z, y, x}, shape, taps);
    }
  }
  const std::span all(taps, volume(shape));
  const auto sum = static_cast<double>(std::accumulate(all.begin(), all.end(), 0.0L));
  for (double& tap : all) tap /= sum;
}

}  // namespace faltung::kernels
