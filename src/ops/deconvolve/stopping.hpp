#pragma once

#include <span>
#include <vector>

#include "ops/deconvolve/psf.hpp"

namespace faltung::deconvolution {

/// The cap on the number of iterations that a trial may find.
constexpr std::int64_t most_iterations = 500;

/// The samples at start + i * step, for each i below `count`. All lie in the image.
struct Lattice {
  Triple start{0, 0, 0};
  Triple step{1, 1, 1};
  Triple count{1, 1, 1};
};

/// Each lattice costs a launch in every iteration, and each scored sample some work on the host.
struct Holdout {
  std::vector<Lattice> held;    ///< These carry no weight in the trial.
  std::vector<Lattice> scored;  ///< Some of the held samples.
};

/// The dense block of the image in which `choose_holdout` looks at the noise.
[[nodiscard]] Lattice noise_patch(const Triple& image);

/// `patch` has the samples of `noise_patch` in C order. Without them, the noise is taken to be white.
[[nodiscard]] Holdout choose_holdout(const Triple& image, const Psf& psf, std::span<const double> patch = {});

/// Follows a trial. Its values are those at the scored samples, lattice after lattice, each in C order. Their
/// unit is arbitrary.
class Judge {
 public:
  /// A sample that is not finite is missing.
  explicit Judge(std::vector<double> samples);

  /// Takes the model, with the background and without the shift, after 0, 1, 2 and more iterations.
  void take(std::span<const double> model);

  /// True at the latest when it has taken the model after `most_iterations`.
  [[nodiscard]] bool has_decided() const;
  /// From 1 to `most_iterations`.
  [[nodiscard]] std::int64_t best() const;
  [[nodiscard]] bool reached_cap() const;
  /// For each model taken, the root of its loss, relative to the samples' norm.
  [[nodiscard]] const std::vector<double>& curve() const { return curve_; }

 private:
  [[nodiscard]] std::int64_t least() const;

  std::vector<double> samples_;
  std::vector<double> bends_;  ///< For each sample, the error beyond which its loss grows only linearly.
  std::vector<double> curve_;
};

}  // namespace faltung::deconvolution
