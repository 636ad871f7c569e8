#include "ops/deconvolve/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace faltung::deconvolution {

Holdout choose_holdout(const Triple& image, const Psf& psf) {
  const auto lattice = [&](const Triple& step) {
    Lattice made{.step = step};
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      made.start[axis] = step[axis] > 1 && image[axis] > 1 ? 1 : 0;
      made.count[axis] = ceil_div(image[axis] - made.start[axis], step[axis]);
    }
    return made;
  };
  const std::int64_t rank = std::ranges::count_if(psf.extents, [](auto extent) { return extent > 1; });
  const std::int64_t pitch = rank == 3 ? 3 : rank == 2 ? 4 : 16;
  Triple step{pitch, pitch, pitch};
  const Lattice held = lattice(step);
  while (volume(lattice(step).count) > 1 << 17) {
    const Triple count = lattice(step).count;
    step[std::ranges::max_element(count) - count.begin()] *= 2;
  }
  return {{held}, {lattice(step)}};
}

Judge::Judge(const Holdout& /*holdout*/, std::vector<double> samples, double shift)
    : samples_(std::move(samples)), shift_(shift) {}

void Judge::take(std::span<const double> model) {
  double deviance = 0;
  double light = 0;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    if (!std::isfinite(samples_[i])) continue;
    const double seen = std::max(samples_[i] + shift_, 0.0);
    const double expected = model[i] + shift_;
    deviance += expected - seen + (seen > 0 ? seen * std::log(seen / expected) : 0);
    light += seen;
  }
  curve_.push_back(light > 0 ? deviance / light : 0);
}

std::int64_t Judge::best() const {
  return std::max<std::int64_t>(std::ranges::min_element(curve_) - curve_.begin(), 1);
}

bool Judge::has_decided() const {
  return std::ssize(curve_) > std::min(best() + best() / 4 + 5, most_iterations);
}

bool Judge::reached_cap() const { return best() == most_iterations; }

}  // namespace faltung::deconvolution
