#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "faltung/plan.hpp"

namespace faltung {

/// Sums over the finite samples d of one image. They set the first estimate, the floors, and the shift that
/// lifts negative samples. Those of an image's blocks add up to the whole image's.
struct SampleTotals {
  double count = 0;
  double light = 0;      ///< The sum of max(d - background, 0).
  double negatives = 0;  ///< How many are below zero.
  double deficit = 0;    ///< The sum of max(-d, 0).
};

struct DeconvolutionOptions {
  /// At least 1. By default each run finds the number: a trial holds some samples out, and stops where it
  /// predicts them best. The result is then that of so many iterations on all samples. Images that share a
  /// PSF share the number, so that time points compare, and it is found on the one of median light. Give
  /// channels a stack of PSFs, even of equal ones, for each to have a number of its own.
  std::optional<std::int64_t> iterations = {};
  /// A level that the detector adds, in the image's units. It is modelled, and is not in the result.
  double background = 0;
  /// The weight of total variation, whatever the image's units. Useful values lie near 0.002.
  double tv = 0;
  /// The image axis that each of the PSF's last one to three axes applies to; negative ones count from the
  /// end. By default the last axes. The others are a batch. A PSF with more axes than are named is a stack,
  /// whose leading axes broadcast against the batch axes. Those that the image lacks come first in the
  /// result.
  std::vector<int> axes = {};
  /// The size of the image's voxels along each of those axes, in any one unit. By default they are cubes.
  std::vector<double> spacing = {};
  /// That of the PSF's voxels, which is resampled if they differ. By default the image's.
  std::vector<double> psf_spacing = {};
  /// float32 or float64, for the sums and the result. By default float64 only for a float64 image.
  std::optional<ElementType> dtype = {};
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]", as for convolution.
  std::string device = "auto";
  /// The most bytes to work in, on host and device together, or 0 for no limit. The work is then done in
  /// overlapping tiles, as it always is when it would not fit the device.
  std::int64_t memory_limit = 0;
  /// Called several times a second, on the thread that called `run`, with the share of the time that has
  /// passed, from 0 to 1. It never falls, and is a guess until the number of iterations is found. Returning
  /// false ends the run with `ErrorKind::cancelled`.
  std::function<bool(double done)> on_progress = {};
};

/// What was done with one PSF.
struct DeconvolutionReport {
  std::int64_t iterations = 0;  ///< Of the last run, or 0 before the first.
  bool reached_cap = false;     ///< The trial ended while its predictions were still improving.
  /// The error in the held-out samples after 0, 1, 2 and more iterations. Empty if there was no trial.
  std::vector<double> curve = {};
  std::vector<std::string> psf_notes = {};  ///< A sentence for each thing that was done to the PSF.
};

/// Accelerated Richardson-Lucy deconvolution, prepared for PSFs of one shape and for any number of images of
/// one shape, type and kind of memory. The result has the image's shape and units, and is finite and never
/// negative. Samples that are NaN or infinite are missing. A plan serves one run at a time.
class DeconvolutionPlan : public Plan {
 public:
  /// `image` is a pattern: its elements are neither read nor written. The PSF may lie anywhere, and is
  /// copied. It is normalised and centred on its peak.
  DeconvolutionPlan(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options = {},
                    Stream stream = {});

  /// Takes a new PSF of the same shape. If that is refused, the plan keeps its old one.
  void set_psf(const ConstView& psf, Stream stream = {});

  /// Replaces the option, with one number for all PSFs, one for each, or none to find them again.
  void set_iterations(const std::vector<std::int64_t>& iterations);

  /// Has runs take these in place of their own, where the image is a block of a larger one. There is one for
  /// each image of the batch, in C order, or none to have runs find them again.
  void set_totals(const std::vector<SampleTotals>& totals);

  /// Both views lie where the pattern did, may have any strides, and must not overlap. The call waits for the
  /// device a few times a second. On device memory, the last of the work may still be queued when it returns.
  void run(const ConstView& image, const View& out, Stream stream = {});

  /// The same, into a new array beside the image.
  [[nodiscard]] Array run(const ConstView& image, Stream stream = {});

  /// Only the trial, whatever number the plan has been given. The reports then hold what it found.
  void find_iterations(const ConstView& image, Stream stream = {});

  /// One for each PSF of the stack, in C order.
  [[nodiscard]] const std::vector<DeconvolutionReport>& reports() const;

  /// For each axis of the image, the samples that a block needs on either side to agree with the whole image,
  /// given the same totals and number of iterations. For N over 36, multiply it by sqrt(N / 36).
  [[nodiscard]] Shape halo() const;

 protected:
  explicit DeconvolutionPlan(std::unique_ptr<State> state);
};

/// Plans and runs once, into a new array beside the image. Waits for the result, unless `stream` is an OpenCL
/// queue.
[[nodiscard]] Array deconvolve(const ConstView& image, const ConstView& psf,
                               const DeconvolutionOptions& options = {}, Stream stream = {});

/// The same into `out`, whose type is the default for `options.dtype`.
void deconvolve(const ConstView& image, const ConstView& psf, const View& out,
                const DeconvolutionOptions& options = {}, Stream stream = {});

}  // namespace faltung
