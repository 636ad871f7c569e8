#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faltung/plan.hpp"

namespace faltung {

/// Which direction is divided by the number of points; `ortho` divides both by its square root.
enum class Norm { backward, ortho, forward };

/// The forward transform is out[k] = sum x[j] exp(-2 pi i j k / n) along each axis, as NumPy's `fftn`.
/// It is computed in float64 for float64 and complex128 input and integers over 16 bits, and else in float32.
struct FftOptions {
  bool inverse = false;
  /// Forward, real samples give the n / 2 + 1 frequencies from 0 up along the last of `axes`, as `rfftn`.
  /// The inverse takes those and gives real samples, as `irfftn`.
  bool real = false;
  /// Negative ones count from the end. By default all, or the last ones if `shape` is given. The others are
  /// a batch.
  std::vector<int> axes = {};
  /// The length along each of `axes`, to which the input is cut or padded with zeros; -1 keeps the input's.
  /// By default a real inverse of m frequencies has 2 (m - 1) samples.
  Shape shape = {};
  Norm norm = Norm::backward;
  /// "auto", "native" or "cufft". "auto" never takes cuFFT.
  std::string method = "auto";
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the input lives; for input on the host it is
  /// `FALTUNG_DEVICE` if that is set, and else the device that finishes first, transfers included.
  std::string device = "auto";
  Effort effort = Effort::estimate;
  /// Roughly how often a plan will run. Device "auto" weighs a GPU's start-up against it.
  std::int64_t expected_runs = 1000;
};

/// A Fourier transform prepared for inputs of one shape, type and kind of memory.
/// A plan serves one run at a time; different plans may run at once on different threads.
class FftPlan : public Plan {
 public:
  /// `input` is a pattern: its elements are neither read nor written. Views with its order of strides run
  /// fastest.
  explicit FftPlan(const ConstView& input, const FftOptions& options = {});

  /// Both views lie where the pattern did and may have any strides. They may overlap, which makes the
  /// transform in place; otherwise the input stays as it is. On device memory the call only queues the work,
  /// except for "cufft" on OpenCL; on host memory it returns when `out` is written.
  void run(const ConstView& input, const View& out, Stream stream = {});

  /// The same, into a new array beside the input.
  [[nodiscard]] Array run(const ConstView& input, Stream stream = {});
};

/// Plans and runs once, into a new array beside the input. Waits, unless `stream` is an OpenCL queue.
[[nodiscard]] Array fft(const ConstView& input, const FftOptions& options = {}, Stream stream = {});

/// The same into `out`.
void fft(const ConstView& input, const View& out, const FftOptions& options = {}, Stream stream = {});

}  // namespace faltung
