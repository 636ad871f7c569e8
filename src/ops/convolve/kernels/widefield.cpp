#include "faltung/widefield.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "ops/convolve/kernels/diffraction.hpp"
#include "ops/convolve/kernels/widefield.hpp"

namespace faltung::kernels {
namespace {

/// The default reach, in the objective's widths and depths. The focal plane then lacks 1% of its light.
constexpr double lateral_reach = 12;
constexpr double axial_reach = 6;
/// The largest cube within the limit on taps.
constexpr double longest_default_reach = 127;

void require_axes(std::size_t rank) {
  if (rank != 2 && rank != 3) reject("a wide-field PSF has the axes z, y, x or y, x, but not {}", rank);
}

std::size_t rank_of(const WidefieldOptions& options) {
  if (options.spacing.is_scalar && options.size.is_scalar) return 0;
  const std::size_t rank =
      options.spacing.is_scalar ? options.size.values.size() : options.spacing.values.size();
  if (!options.size.is_scalar && options.size.values.size() != rank) {
    reject("size has {} values, but spacing has {}; expected as many, or one for all",
           options.size.values.size(), rank);
  }
  require_axes(rank);
  return rank;
}

/// No microscope samples its PSF so finely or so coarsely, but a slip of a thousand in a unit does.
void require_one_unit(const Objective& objective, double step, bool is_axial) {
  if (!std::isfinite(step) || step <= 0) reject("spacing is {}; expected a finite value above 0", step);
  const double voxels = (is_axial ? objective.depth() : objective.width()) / step;
  if (is_axial ? voxels >= 0.01 && voxels <= 1000 : voxels >= 0.025 && voxels <= 200) return;
  reject(
      "a wavelength of {:g} and a spacing of {:g} make the focus {:.3g} voxels {}; expected both in one "
      "unit, and the voxel's size in the sample",
      objective.wavelength, step, voxels, is_axial ? "deep" : "wide");
}

std::int64_t default_extent(double reach, double step) {
  return 2 * static_cast<std::int64_t>(std::min(std::round(reach / step), longest_default_reach)) + 1;
}

Array taps_of(const Objective& objective, const PerAxis<double>& spacing, const Shape& shape) {
  require_axes(shape.size());
  const std::size_t y = shape.size() - 2;
  Array taps(ElementType::float64, shape);
  diffract(objective, {y == 0 ? 0 : spacing[0], spacing[y], spacing[y + 1]},
           {y == 0 ? 1 : shape[0], shape[y], shape[y + 1]}, taps.data<double>());
  return taps;
}

}  // namespace

void require_objective(double na, double index) {
  if (!(index >= 1 && index <= 4))
    reject("index is {}; expected 1 to 4, such as 1 for air, 1.333 for water or 1.515 for oil", index);
  if (!(na >= 0.001)) reject("na is {}; expected a numerical aperture of 0.001 or more", na);
  if (na >= index)
    reject("na is {}, but an aperture must be less than the immersion medium's index, which is {}", na,
           index);
}

Kernel widefield(const WidefieldOptions& options) {
  require_objective(options.na, options.index);
  if (!std::isfinite(options.wavelength) || options.wavelength <= 0)
    reject("wavelength is {}; expected a finite value above 0", options.wavelength);
  const Objective objective{options.na, options.wavelength, options.index};
  const std::size_t rank = rank_of(options);
  for (std::size_t axis = std::max<std::size_t>(rank, 1); axis-- > 0;) {
    require_one_unit(objective, options.spacing[axis], rank == 3 && axis == 0);
    if (const std::int64_t size = options.size[axis]; size < 0 || (size > 0 && size % 2 == 0))
      reject("size is {}; expected an odd number, which puts the focus on a voxel", size);
  }
  const auto extent = [=](std::size_t axis) {
    if (options.size[axis] != 0) return options.size[axis];
    const double across = lateral_reach * objective.width();
    // Any axis of a kernel made of scalars may be z.
    if (rank == 0) return default_extent(std::max(across, 2 * objective.depth()), options.spacing[axis]);
    const bool is_axial = rank == 3 && axis == 0;
    return default_extent(is_axial ? axial_reach * objective.depth() : across, options.spacing[axis]);
  };
  return Kernel({.rank = rank, .extent = extent, .taps = [=](const Shape& shape) {
                   return taps_of(objective, options.spacing, shape);
                 }});
}

}  // namespace faltung::kernels
