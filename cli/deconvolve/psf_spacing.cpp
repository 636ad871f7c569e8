#include "deconvolve/psf_spacing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "io/units.hpp"

namespace faltung::cli {
namespace {

io::AxisScale voxel_size(const io::ImageHeader& image, int axis) {
  return image.is_print_size ? io::AxisScale{} : image.scale_of(axis);
}

/// Appends an axis, given in the image's unit along it, in the unit of the image's last axis.
void append(GivenPsf& psf, const io::ImageHeader& image, int axis, double psf_step) {
  const io::AxisScale own = voxel_size(image, axis);
  const double factor = io::unit_factor(own.unit, voxel_size(image, psf.axes.back()).unit).value_or(1);
  psf.image_spacing.push_back(own.step == 0 ? 1 : own.step * factor);
  psf.psf_spacing.push_back(own.step == 0 ? 1 : psf_step * factor);
}

/// Those that the kernel kept: it loses the first of length 1, and then its first ones make a stack.
std::vector<int> kernel_axes(const io::ImageHeader& file, std::size_t rank) {
  std::vector<int> axes = file.spatial_axes();
  while (axes.size() > rank) {
    const auto single = std::ranges::find(axes, 1, [&](int axis) { return file.shape[axis]; });
    axes.erase(single == axes.end() ? axes.begin() : single);
  }
  return axes;
}

/// The PSF's step in the image's unit. A step of 1 with no unit is what programs write when they know none.
std::optional<double> comparable(const io::AxisScale& psf, const io::AxisScale& image) {
  if (psf.step == 0 || image.step == 0) return {};
  if (const std::optional<double> factor = io::unit_factor(psf.unit, image.unit)) return psf.step * *factor;
  if (psf.unit == image.unit && psf.step != 1 && image.step != 1) return psf.step;
  return {};
}

}  // namespace

void set_named_spacing(GivenPsf& psf, const io::ImageHeader& image, const std::vector<io::AxisScale>& named) {
  if (named.size() != 1 && named.size() != psf.axes.size()) {
    reject("--psf-spacing has {} values, but the PSF spans {} axes; expected as many, or one for all",
           named.size(), psf.axes.size());
  }
  for (std::size_t index = 0; index < psf.axes.size(); ++index) {
    const int axis = psf.axes[index];
    const io::AxisScale& given = named[named.size() == 1 ? 0 : index];
    const io::AxisScale own = voxel_size(image, axis);
    if (own.step == 0) {
      reject(
          "the image has no voxel size along axis {} to compare --psf-spacing with; calibrate the image, or "
          "leave the flag out if the PSF has the image's voxel size",
          axis);
    }
    const std::optional<double> factor = given.unit.empty() ? 1 : io::unit_factor(given.unit, own.unit);
    if (!factor) {
      reject("--psf-spacing is in {}, but the image's voxel size along axis {} {}; give it without a unit",
             given.unit, axis, own.unit.empty() ? "has no unit" : "is in " + own.unit);
    }
    append(psf, image, axis, given.step * *factor);
  }
}

void set_file_spacing(GivenPsf& psf, const io::ImageHeader& image, const io::ImageHeader& file) {
  const std::vector<int> own_axes = kernel_axes(file, psf.axes.size());
  std::vector<int> unknown;
  for (std::size_t index = 0; index < psf.axes.size(); ++index) {
    const int axis = psf.axes[index];
    const io::AxisScale scale = voxel_size(image, axis);
    const std::optional<double> step =
        index < own_axes.size() ? comparable(voxel_size(file, own_axes[index]), scale) : std::nullopt;
    if (!step) unknown.push_back(axis);
    append(psf, image, axis, step.value_or(scale.step));
  }
  if (unknown.empty()) return;
  const bool is_all = unknown.size() == psf.axes.size();
  psf.notes.push_back(
      fmt::format("The files give no voxel sizes to compare{}, so the PSF is taken to have the image's.",
                  is_all ? "" : fmt::format(" along axis {}", fmt::join(unknown, " and "))));
  if (!is_all) return;
  psf.image_spacing.clear();
  psf.psf_spacing.clear();
}

}  // namespace faltung::cli
