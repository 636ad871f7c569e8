#pragma once

#include <array>

#include "core/triple.hpp"
#include "faltung/array.hpp"

namespace faltung::kernels {

/// A perfect objective with an evenly lit pupil.
struct Objective {
  double na;
  double wavelength;
  double index;

  /// The length over which the field varies across the axis. Airy's first dark ring lies at 0.61 of it.
  [[nodiscard]] double width() const { return wavelength / na; }
  /// The same along the axis, about as far as the first dark point from the focus.
  [[nodiscard]] double depth() const;
};

/// The light of a point in each voxel of an odd `shape` around the focus, with a sum of 1. A z step of 0
/// gives the focal plane alone.
void diffract(const Objective& objective, const std::array<double, 3>& steps, const Triple& shape,
              double* taps);

}  // namespace faltung::kernels
