#include "ops/deconvolve/psf.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace faltung::deconvolution {

Psf prepare_psf(const ConstView& measured, std::span<const double> spacing,
                std::span<const double> psf_spacing) {
  if (!spacing.empty() && !psf_spacing.empty() && !std::ranges::equal(spacing, psf_spacing))
    fail(ErrorKind::unsupported, "the PSF's spacing differs from the image's; resample it");
  const std::span values(measured.data<double>(), measured.size());
  Triple given{1, 1, 1};
  std::ranges::copy_backward(measured.shape(), given.end());
  double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) reject("the PSF holds NaN or an infinity");
    sum += std::max(value, 0.0);
  }
  if (sum == 0) reject("the PSF has no positive value");

  const auto place = [&](std::int64_t index) {
    return Triple{index / (given[1] * given[2]), index / given[2] % given[1], index % given[2]};
  };
  const Triple peak = place(std::ranges::max_element(values) - values.begin());
  Psf psf;
  for (const Axis axis : {z_axis, y_axis, x_axis})
    psf.extents[axis] = 2 * std::max(peak[axis], given[axis] - 1 - peak[axis]) + 1;
  psf.taps.resize(volume(psf.extents));
  for (std::int64_t index = 0; index < measured.size(); ++index) {
    std::int64_t to = 0;
    for (const Axis axis : {z_axis, y_axis, x_axis})
      to = to * psf.extents[axis] + place(index)[axis] - peak[axis] + psf.extents[axis] / 2;
    psf.taps[to] = std::max(values[index], 0.0) / sum;
  }
  return psf;
}

}  // namespace faltung::deconvolution
