#include "ops/deconvolve/psf.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/deconvolve/psf_background.hpp"
#include "ops/deconvolve/psf_grid.hpp"
#include "ops/deconvolve/psf_peak.hpp"

namespace faltung::deconvolution {
namespace {

using Notes = std::vector<std::string>;

/// Voxel sizes that are so close are the same but for rounding or calibration.
constexpr double same_spacing = 0.015;
/// A greater ratio of voxel sizes comes from a slip in a unit.
constexpr double greatest_ratio = 100;

/// Divides by a power of two, so that squares and sums stay in range, and returns it.
double check_and_scale(PsfVolume& psf) {
  double largest = 0;
  for (const double value : psf.values) {
    if (!std::isfinite(value))
      reject("the PSF holds {}; expected finite numbers", std::isnan(value) ? "NaN" : "an infinity");
    largest = std::max(largest, std::abs(value));
  }
  if (largest == 0) reject("the PSF is all zero");
  const double unit = std::ldexp(1.0, std::ilogb(largest));
  for (double& value : psf.values) value /= unit;
  return unit;
}

/// The sum of the negative values, as a share of that of the positive ones.
double negative_share(const PsfVolume& psf) {
  double positive = 0;
  double negative = 0;
  for (const double value : psf.values) (value > 0 ? positive : negative) += std::abs(value);
  return positive == 0 ? INFINITY : negative / positive;
}

/// Returns whether it had a background.
bool clean(PsfVolume& psf, double unit, Notes& notes) {
  const double given_share = negative_share(psf);
  const bool is_counts =
      std::ranges::all_of(psf.values, [&](double value) { return value * unit == std::round(value * unit); });
  if (const std::int64_t count = remove_hot_pixels(psf))
    notes.push_back(fmt::format("Removed {} hot pixel{} from the PSF.", count, count == 1 ? "" : "s"));
  const std::optional<PsfBackground> background = find_background(psf, is_counts);
  // Noise about zero has nearly as much below as above.
  if (given_share >= (background ? 2 : 0.75))
    reject("the PSF is mostly negative, or nearly so; expected the image of a point of light");
  if (background) {
    remove_background(psf, *background);
    notes.push_back(fmt::format("Removed a background of {:.4g} with noise of {:.2g} from the PSF.",
                                background->level * unit, background->noise * unit));
  } else if (given_share > 0) {
    for (double& value : psf.values) value = std::max(value, 0.0);
    notes.push_back(fmt::format("Set the PSF's negative values to zero; they came to {:.2g}% of its light.",
                                100 * given_share));
  }
  if (std::ranges::max(psf.values) <= 0) reject("the PSF has no light above its background");
  return background.has_value();
}

/// The image's voxel size over the PSF's.
Point ratios_of(std::span<const double> spacing, std::span<const double> psf_spacing) {
  Point ratios{1, 1, 1};
  for (std::size_t axis = 0; axis < std::min(spacing.size(), psf_spacing.size()); ++axis) {
    const double ratio = spacing[axis] / psf_spacing[axis];
    if (!(ratio <= greatest_ratio && ratio >= 1 / greatest_ratio)) {
      reject("the PSF's voxel size is {:g} where the image's is {:g}; expected both in one unit",
             psf_spacing[axis], spacing[axis]);
    }
    if (std::abs(ratio - 1) > same_spacing) ratios[3 - spacing.size() + axis] = ratio;
  }
  return ratios;
}

/// Interpolating would widen the PSF, so an axis that needs no resampling moves by whole voxels. A tie goes
/// up, to the centre that `convolve` gives an even kernel, also when noise has broken it.
Point centre_for(const Point& peak, const Point& ratios) {
  Point centre = peak;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (ratios[axis] == 1) centre[axis] = std::floor(peak[axis] + 0.55);
  }
  return centre;
}

void note_centring(const Triple& extents, const Point& peak, const Point& centre, std::size_t rank,
                   Notes& notes) {
  bool is_moved = false;
  double left = 0;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    is_moved |= std::abs(2 * centre[axis] + 1 - static_cast<double>(extents[axis])) > 0.5;
    left = std::max(left, std::abs(peak[axis] - centre[axis]));
  }
  if (is_moved)
    notes.push_back(
        fmt::format("Centred the PSF on its peak at ({:.1f}).", fmt::join(std::span(peak).last(rank), ", ")));
  if (left >= 0.25)
    notes.push_back(fmt::format(
        "The peak lies between voxels, which shifts the result by up to {:.1f} of a voxel.", left));
}

}  // namespace

Psf prepare_psf(const ConstView& measured, std::span<const double> spacing,
                std::span<const double> psf_spacing) {
  const std::size_t rank = measured.shape().size();
  if (rank < 1 || rank > 3) reject("the PSF has {} axes; expected 1 to 3", rank);
  if (measured.size() == 0) reject("the PSF ({}) is empty", to_string(measured.shape()));
  Triple extents{1, 1, 1};
  std::ranges::copy_backward(measured.shape(), extents.end());
  PsfVolume psf{extents, {measured.data<double>(), measured.data<double>() + measured.size()}};
  const double unit = check_and_scale(psf);
  Point ratios = ratios_of(spacing, psf_spacing);
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (extents[axis] == 1) ratios[axis] = 1;  // One plane says nothing of the blur across it.
  }

  Notes notes;
  const bool is_measured = clean(psf, unit, notes);
  const Point peak = find_peak(psf, is_measured);
  const Point centre = centre_for(peak, ratios);
  note_centring(extents, peak, centre, rank, notes);
  psf = on_grid(std::move(psf), centre, ratios, is_measured);
  if (ratios != Point{1, 1, 1}) {
    notes.push_back(
        fmt::format("Resampled the PSF from voxels of {:.4g} to the image's {:.4g}, which gives {} taps.",
                    fmt::join(psf_spacing, " x "), fmt::join(spacing, " x "),
                    to_string(std::span(psf.extents).last(rank))));
  }
  const auto sum = static_cast<double>(std::accumulate(psf.values.begin(), psf.values.end(), 0.0L));
  for (double& value : psf.values) value /= sum;
  if (std::abs(sum * unit - 1) > 1e-4)
    notes.push_back(fmt::format("Divided the PSF by its sum of {:.5g}.", sum * unit));
  return {psf.extents, std::move(psf.values), std::move(notes)};
}

}  // namespace faltung::deconvolution
