#include "ops/deconvolve/stopping.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/deconvolve/noise.hpp"

namespace faltung::deconvolution {
namespace {

constexpr std::array axes{z_axis, y_axis, x_axis};
// Of the samples that the trial uses, it holds out every third along each axis.
constexpr std::int64_t pitch = 3;
constexpr std::int64_t most_scored = 1 << 17;
constexpr std::int64_t most_thinning = 4;

Lattice lattice_in(const Triple& image, const Triple& start, const Triple& step) {
  Lattice made{.start = start, .step = step};
  for (const Axis axis : axes) made.count[axis] = ceil_div(image[axis] - start[axis], step[axis]);
  return made;
}

/// The taps along `axis`, through the centre, that have at least half of its value.
std::int64_t width_of(const Psf& psf, Axis axis) {
  const Triple strides{psf.extents[y_axis] * psf.extents[x_axis], psf.extents[x_axis], 1};
  const auto tap = [&](std::int64_t offset) {
    return psf.taps[static_cast<std::size_t>(volume(psf.extents) / 2 + offset * strides[axis])];
  };
  std::int64_t width = 0;
  for (std::int64_t i = -psf.extents[axis] / 2; i <= psf.extents[axis] / 2; ++i) {
    if (tap(i) >= tap(0) / 2) ++width;
  }
  return width;
}

/// Neighbours that share noise predict each other ever better as the estimate fits that noise. So the trial
/// uses only samples this far apart, though never so far that they would miss the PSF's core.
Triple thinning_of(const Triple& image, const Psf& psf, std::span<const double> patch) {
  Triple thinning{1, 1, 1};
  if (patch.empty()) return thinning;
  for (const Axis axis : axes) {
    const std::int64_t limit = std::min({(width_of(psf, axis) + 1) / 2, image[axis] / pitch, most_thinning});
    if (limit > 1) thinning[axis] = noise_length(patch, noise_patch(image).count, axis, limit);
  }
  return thinning;
}

/// Reorders the values, of which there is at least one.
double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The usual step between samples stands for their noise, which grows with the root of the light.
std::vector<double> bends_for(const std::vector<double>& samples) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (const double step = std::abs(samples[i] - samples[i - 1]); std::isnormal(step))
      values.push_back(step);
  }
  if (values.empty()) return std::vector<double>(samples.size(), INFINITY);
  const double step = median_of(values);
  values.clear();
  std::ranges::copy_if(samples, std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  const double level = median_of(values);
  values.resize(samples.size());
  std::ranges::transform(samples, values.begin(), [&](double value) {
    return std::sqrt(step * (step + std::max(value - level, 0.0)));
  });
  return values;
}

}  // namespace

Lattice noise_patch(const Triple& image) {
  Lattice patch;
  const std::int64_t planes = std::min<std::int64_t>(image[z_axis], 6);
  const std::int64_t rows = std::min<std::int64_t>(image[y_axis], planes > 1 ? 128 : 256);
  patch.count = {planes, rows, std::min(image[x_axis], (1 << 16) / (planes * rows))};
  for (const Axis axis : axes) patch.start[axis] = (image[axis] - patch.count[axis]) / 2;
  return patch;
}

Holdout choose_holdout(const Triple& image, const Psf& psf, std::span<const double> patch) {
  const Triple thinning = thinning_of(image, psf, patch);
  Holdout holdout;
  Triple start{0, 0, 0};
  Triple kept{1, 1, 1};
  Triple step{1, 1, 1};
  for (const Axis axis : axes) {
    for (std::int64_t skipped = 1; skipped < thinning[axis]; ++skipped) {
      Triple first{0, 0, 0};
      first[axis] = skipped;
      Triple apart = kept;
      apart[axis] = thinning[axis];
      holdout.held.push_back(lattice_in(image, first, apart));
    }
    kept[axis] = thinning[axis];
    start[axis] = image[axis] > 1 ? thinning[axis] : 0;
    step[axis] = pitch * thinning[axis];
    // A long line can spare scores, and losing a third of its samples would make it stop early.
    if (image[axis] == volume(image) && image[axis] > 512 * step[axis]) step[axis] *= pitch;
  }
  holdout.held.push_back(lattice_in(image, start, step));
  Lattice scored = holdout.held.back();
  while (volume(scored.count) > most_scored) {
    step[static_cast<std::size_t>(std::ranges::max_element(scored.count) - scored.count.begin())] *= 2;
    scored = lattice_in(image, start, step);
  }
  holdout.scored = {scored};
  return holdout;
}

Judge::Judge(std::vector<double> samples) : samples_(std::move(samples)), bends_(bends_for(samples_)) {}

// Huber's loss. Under plain squares, the neighbours of one hot pixel would end the trial. Poisson's
// likelihood would heed the dark background most, and stop before bright objects are sharp.
void Judge::take(std::span<const double> model) {
  double misfit = 0;
  double norm = 0;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    if (!std::isfinite(samples_[i])) continue;
    const double error = std::abs(model[i] - samples_[i]);
    const double near = std::min(error, bends_[i]);
    misfit += near * (2 * error - near);
    norm += samples_[i] * samples_[i];
  }
  curve_.push_back(norm > 0 ? std::sqrt(misfit / norm) : 0);
}

// The models are those of the extrapolated estimate, and the estimate's own error turns a little before
// theirs.
std::int64_t Judge::best() const {
  if (reached_cap()) return most_iterations;
  return std::max<std::int64_t>(least() - 1, 1);
}

// Momentum makes the curve ripple, so a first rise proves little.
bool Judge::has_decided() const {
  return std::ssize(curve_) > std::min(least() + least() / 4 + 5, most_iterations);
}

bool Judge::reached_cap() const { return least() >= most_iterations; }

std::int64_t Judge::least() const { return std::ranges::min_element(curve_) - curve_.begin(); }

}  // namespace faltung::deconvolution
