#pragma once

/// Arithmetic on points and directions in the patient's space.

#include <algorithm>
#include <array>
#include <cmath>

namespace faltung::world {

using Vector = std::array<double, 3>;

[[nodiscard]] inline double dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
[[nodiscard]] inline double length_of(const Vector& a) { return std::sqrt(dot(a, a)); }
[[nodiscard]] inline Vector scaled(const Vector& a, double factor) {
  return {a[0] * factor, a[1] * factor, a[2] * factor};
}
[[nodiscard]] inline Vector moved(const Vector& a, const Vector& direction, double distance) {
  return {a[0] + direction[0] * distance, a[1] + direction[1] * distance, a[2] + direction[2] * distance};
}
[[nodiscard]] inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Zero for a vector that has no usable length.
[[nodiscard]] inline Vector direction_of(const Vector& step) {
  const double length = length_of(step);
  return std::isnormal(length) ? Vector{step[0] / length, step[1] / length, step[2] / length} : Vector{};
}

/// A direction at right angles to two others, of which any may be zero.
[[nodiscard]] inline Vector perpendicular_to(const Vector& first, const Vector& second) {
  if (first != Vector{} && second != Vector{}) return direction_of(cross(first, second));
  const Vector& known = first == Vector{} ? second : first;
  Vector least{};
  least.at(std::ranges::min_element(known, {}, [](double part) { return std::abs(part); }) - known.begin()) =
      1;
  return direction_of(moved(least, known, -dot(least, known)));
}

}  // namespace faltung::world
