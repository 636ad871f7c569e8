#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "faltung/plan.hpp"

namespace faltung {

namespace kernels {
class Kernel;  // See faltung/kernels.hpp.
}

/// Outputs along an axis of N samples under K taps: N, N + K - 1, or N - K + 1.
enum class Mode { same, full, valid };

/// What lies left of `abcd`: the fill value, `aaa`, `cba`, `dcb`, or `bcd`.
enum class Boundary { constant, nearest, reflect, mirror, wrap };

/// `propagate` makes exactly the outputs whose window holds a NaN or an infinity non-finite. `interpolate`
/// leaves NaN samples out, and rescales by the kernel's sum over the sum of the taps used; with none used the
/// output is NaN. `preserve` interpolates, and then puts NaN back where the sample was NaN; it needs mode
/// `same`.
enum class NanPolicy { propagate, interpolate, preserve };

/// With c = K / 2 + origin on each axis, mode `same` is out[i] = sum k[j] x[i + c - j], and correlation is
/// out[i] = sum conj(k[j]) x[i - c + j].
struct ConvolutionOptions {
  Mode mode = Mode::same;
  /// By default `constant`, but `reflect` for a built-in kernel in mode `same` with a fill of 0.
  std::optional<Boundary> boundary = {};
  double fill = 0;
  /// One shift for each filtered axis, or one for all. Only mode `same` takes a non-zero origin.
  std::vector<std::int64_t> origin = {};
  /// The image axis that each of the kernel's last axes applies to; negative ones count from the end. By
  /// default the last axes. The others are a batch. A kernel with more axes than are named is a stack, whose
  /// leading axes broadcast against the batch axes. Those that the image lacks come first in the result.
  std::vector<int> axes = {};
  bool correlate = false;
  /// Divide each kernel by its sum.
  bool normalize = false;
  /// Under `interpolate` and `preserve`, a NaN fill marks the outside as missing.
  NanPolicy nan = NanPolicy::propagate;
  /// The result's type. By default float64 for float64 images and integers over 16 bits, and else float32;
  /// complex if either operand is. Integer results are rounded half to even and saturate, and NaN becomes 0.
  std::optional<ElementType> dtype = {};
  /// "auto", "direct", "texture", "tensor", "tile-fft", "fft" or "separable".
  std::string method = "auto";
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the image lives; for an image on the host it
  /// is `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  std::string device = "auto";
  Effort effort = Effort::estimate;
  /// Roughly how often a plan will run. Device "auto" weighs a GPU's start-up against it.
  std::int64_t expected_runs = 1000;
  /// For images on the host: the most bytes to work in, on host and device together, or 0 for no limit. The
  /// work is then done in tiles, as it always is when it would not fit the device.
  std::int64_t memory_limit = 0;
  /// For images on the host: called between tiles, on the thread that called `run`, with the share that is
  /// done, from 0 to 1. Returning false ends the run with `ErrorKind::cancelled`.
  std::function<bool(double done)> on_progress = {};
};

/// A convolution prepared for kernels of one shape, and for images of one shape, type and kind of memory.
/// A plan serves one run at a time; different plans may run at once on different threads.
class ConvolutionPlan : public Plan {
 public:
  /// `image` is a pattern: its elements are neither read nor written. The kernel is copied: by the time the
  /// call returns or, if a stream is given, as by `set_kernel`.
  ConvolutionPlan(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options = {},
                  Stream stream = {});
  ConvolutionPlan(const ConstView& image, const kernels::Kernel& kernel,
                  const ConvolutionOptions& options = {}, Stream stream = {});

  /// Takes new taps of the same shape, for the runs that follow it on `stream`. Taps on the image's device
  /// are never read back: where the host's would be refused, the results are not finite. After an error the
  /// plan keeps its old taps.
  void set_kernel(const ConstView& kernel, Stream stream = {});
  void set_kernel(const kernels::Kernel& kernel, Stream stream = {});

  /// Both views lie where the pattern did, may have any strides, and must not overlap. On device memory the
  /// call only queues the work; on host memory it returns when `out` is written.
  void run(const ConstView& image, const View& out, Stream stream = {});

  /// The same, into a new array beside the image.
  [[nodiscard]] Array run(const ConstView& image, Stream stream = {});

  /// The adjoint of the plan's linear part, that is without the fill value and any rounding: `input` has the
  /// output's shape and type, and `out` the image's shape and the type of the sums. The first call plans it.
  void adjoint(const ConstView& input, const View& out, Stream stream = {});
  [[nodiscard]] Array adjoint(const ConstView& input, Stream stream = {});

  /// The gradient in the kernel of the real part of sum conj(cotangent) * run(image), whatever the plan's
  /// taps. `cotangent` has the output's shape and type, and `out` the kernel's shape and the type of the
  /// sums. The first call plans it. A plan that normalises or interpolates has none.
  void kernel_gradient(const ConstView& image, const ConstView& cotangent, const View& out,
                       Stream stream = {});
};

/// Plans and runs once, into a new array beside the image. Waits for the result, unless `stream` is an OpenCL
/// queue.
[[nodiscard]] Array convolve(const ConstView& image, const ConstView& kernel,
                             const ConvolutionOptions& options = {}, Stream stream = {});
[[nodiscard]] Array convolve(const ConstView& image, const kernels::Kernel& kernel,
                             const ConvolutionOptions& options = {}, Stream stream = {});

/// The same into `out`, whose type is the default for `options.dtype`.
void convolve(const ConstView& image, const ConstView& kernel, const View& out,
              const ConvolutionOptions& options = {}, Stream stream = {});
void convolve(const ConstView& image, const kernels::Kernel& kernel, const View& out,
              const ConvolutionOptions& options = {}, Stream stream = {});

}  // namespace faltung
