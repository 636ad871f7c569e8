#include "ops/convolve/assembly.hpp"

#include "core/element_traits.hpp"
#include "ops/convolve/accumulator.hpp"
#include "ops/convolve/adjoint.hpp"
#include "ops/convolve/gap_marker.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {
namespace {

std::unique_ptr<Executor> build_real(const Reduction& reduction, Taps taps, double fill,
                                     const Candidate& candidate, const Device& device) {
  Problem problem = reduction.problem;
  problem.fill = fill;
  // The errors of the real convolutions add up to at most twice the bound of one, in modulus.
  if (is_complex(reduction.output_type)) problem.tolerance_share = 0.5;
  auto executor = planner.build(candidate, problem, taps, device);
  if (reduction.marks_gaps) return with_marked_gaps(std::move(executor), problem, device);
  if (!reduction.folded_into) return executor;
  return with_folded_margins(std::move(executor), problem, *reduction.folded_into, device);
}

class ComplexExecutor final : public Executor {
 public:
  ComplexExecutor(const Reduction& reduction, const Candidate& candidate, const Device& device)
      : problem_(reduction.problem),
        extents_(reduction.folded_into ? reduction.folded_into->input : problem_.output) {
    const auto add = [&](Taps taps, int input_part, int output_part, double sign) {
      // The fill value is real.
      terms_.push_back({build_real(reduction, taps, input_part == 0 ? problem_.fill : 0, candidate, device),
                        input_part, output_part, sign});
    };
    const bool complex_kernel = !reduction.imaginary_taps.empty();
    add(reduction.taps, 0, 0, 0);
    if (!is_complex(reduction.input_type)) {
      const std::vector<double> zeros(reduction.taps.size());
      add(complex_kernel ? reduction.imaginary_taps : zeros, 0, 1, 0);
      return;
    }
    add(reduction.taps, 1, 1, 0);
    if (!complex_kernel) return;
    add(reduction.imaginary_taps, 1, 0, -1);
    add(reduction.imaginary_taps, 0, 1, 1);
    scratch_ = allocate_on(device, problem_.batch * volume(extents_) * size_of(problem_.output_type));
    accumulate_ = std::make_unique<Accumulator>(problem_.output_type, device);
  }

  void run(const Operands& operands, Stream stream) override {
    const Operand scratch = dense_operand(scratch_.address, extents_, problem_.output_type);
    for (const Term& term : terms_) {
      Operands parts = operands;
      parts.input.address.offset += term.input_part * size_of(problem_.input_type);
      parts.output.address.offset += term.output_part * size_of(problem_.output_type);
      term.executor->run({parts.input, term.sign == 0 ? parts.output : scratch, parts.batch}, stream);
      if (term.sign != 0) (*accumulate_)({scratch, parts.output, parts.batch}, extents_, term.sign, stream);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = scratch_.bytes;
    for (const Term& term : terms_) bytes += term.executor->scratch_bytes();
    return bytes;
  }

 private:
  struct Term {
    std::unique_ptr<Executor> executor;
    int input_part;  ///< 0 is the real part, and 1 the imaginary.
    int output_part;
    double sign;  ///< 0 for the term that writes its part first.
  };

  Problem problem_;
  Triple extents_;
  std::vector<Term> terms_;
  Buffer scratch_;
  std::unique_ptr<Accumulator> accumulate_;
};

}  // namespace

std::unique_ptr<Executor> assemble(const Reduction& reduction, const Candidate& candidate,
                                   const Device& device) {
  if (is_complex(reduction.output_type))
    return std::make_unique<ComplexExecutor>(reduction, candidate, device);
  return build_real(reduction, reduction.taps, reduction.problem.fill, candidate, device);
}

}  // namespace faltung::convolution
