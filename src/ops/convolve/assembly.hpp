#pragma once

#include <deque>

#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"

namespace faltung::convolution {

/// The executors of a whole reduction with their taps, from one candidate for its problem. Where only
/// the image or the kernel is complex, each part of the result is a real convolution on strided views.
class Assembly {
 public:
  Assembly(const Reduction& reduction, const Problem& problem, const Candidate& candidate,
           const Device& device);

  /// They lie where the problem says.
  void set_kernels(const Kernels& kernels, Stream stream);

  /// The copy that is kept of the last kernels from a device, normalised and conjugated.
  [[nodiscard]] const Kernels& held() const { return held_; }

  void run(const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  enum Part { real, imaginary };

  struct Step {
    std::unique_ptr<Executor> executor;
    Part taps, input, output;
  };

  void copy_on_device(const Kernels& kernels, Stream stream);
  void lay_out_planes(Stream stream);

  Problem problem_;  ///< Real, and with the caller's kernels.
  Parts parts_;
  bool normalizes_;
  bool has_parts_as_channels_;
  std::deque<TapStack> stacks_;     ///< By `Part`.
  std::optional<TapStack> planes_;  ///< For an executor that takes both parts of the taps.
  std::vector<Step> steps_;
  std::unique_ptr<Kernel> normalize_;  ///< Null unless taps on a device need their sums.
  Kernels held_;
};

[[nodiscard]] ProgramSource normalize_program(ElementType real_type);

}  // namespace faltung::convolution
