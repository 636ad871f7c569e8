#pragma once

#include <deque>

#include "ops/convolve/solver.hpp"
#include "ops/convolve/taps.hpp"

namespace faltung::convolution {

/// The executors of a whole reduction with their taps, from one candidate for its real problem. Unless that
/// has the parts as planes, complex data takes up to four real convolutions on strided views of them. Where a
/// part of the result has two terms, the first goes to scratch memory and the second is stored added to it.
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
  enum Part { real, imaginary, negated_imaginary, in_scratch };

  struct Term {
    std::unique_ptr<Executor> executor;
    Part taps, input, output;
  };

  void copy_on_device(const Kernels& kernels, Stream stream);
  void lay_out_planes(const Kernels& kernels, Stream stream);

  Problem problem_;  ///< With one plane for each kernel.
  Triple extents_;
  bool normalizes_;
  std::deque<TapStack> stacks_;  ///< By `Part`.
  std::optional<TapStack> planes_;
  std::vector<Term> terms_;
  std::unique_ptr<Kernel> normalize_;  ///< Null unless taps on a device need their sums.
  Kernels held_;
  Buffer scratch_;
};

[[nodiscard]] ProgramSource normalize_program(ElementType real_type);

}  // namespace faltung::convolution
