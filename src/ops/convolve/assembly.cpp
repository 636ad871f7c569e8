#include "ops/convolve/assembly.hpp"

#include <algorithm>
#include <functional>

#include "core/element_traits.hpp"
#include "ops/convolve/adjoint.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {
namespace {

std::unique_ptr<Executor> build_real(const Reduction& reduction, Taps taps, double fill,
                                     const Combination& combination, const Candidate& candidate,
                                     const Device& device) {
  Problem problem = reduction.problem;
  problem.fill = fill;
  problem.combination = combination;
  // The errors of the real convolutions add up to at most twice the bound of one, in modulus.
  if (is_complex(reduction.output_type)) problem.tolerance_share = 0.5;
  if (reduction.folded_into) return build_folding(candidate, problem, taps, *reduction.folded_into, device);
  return planner.build(candidate, problem, taps, device);
}

/// Where a part of the result has two terms, the first goes to scratch memory and the second is stored added
/// to it.
class ComplexExecutor final : public Executor {
 public:
  ComplexExecutor(const Reduction& reduction, const Candidate& candidate, const Device& device)
      : problem_(reduction.problem),
        extents_(reduction.folded_into ? reduction.folded_into->input : problem_.output) {
    const auto add = [&](Taps taps, int input_part, int output_part, const Combination& combination = {}) {
      const double fill = input_part == 0 ? problem_.fill : 0;  // The fill value is real.
      terms_.push_back(
          {build_real(reduction, taps, fill, combination, candidate, device), input_part, output_part});
    };
    std::vector<double> imaginary = reduction.imaginary_taps;
    if (!is_complex(reduction.input_type)) {
      imaginary.resize(reduction.taps.size());
      add(reduction.taps, 0, 0);
      add(imaginary, 0, 1);
    } else if (imaginary.empty()) {
      for (const int part : {0, 1}) add(reduction.taps, part, part);
    } else {
      const Combination added{Rule::add, {problem_.output_type}};
      add(reduction.taps, 1, to_scratch);
      add(imaginary, 0, 1, added);
      std::ranges::transform(imaginary, imaginary.begin(), std::negate{});
      add(reduction.taps, 0, to_scratch);
      add(imaginary, 1, 0, added);
      scratch_ = allocate_on(device, problem_.batch * volume(extents_) * size_of(problem_.output_type));
    }
  }

  void run(const Operands& operands, Stream stream) override {
    const Operand scratch = dense_operand(scratch_.address, extents_, problem_.output_type);
    for (const Term& term : terms_) {
      Operands parts = operands;
      parts.input.address.offset += term.input_part * size_of(problem_.input_type);
      parts.output.address.offset += term.output_part * size_of(problem_.output_type);
      if (term.output_part == to_scratch) parts.output = scratch;
      if (scratch_.bytes > 0) parts.others[0] = scratch;
      term.executor->run(parts, stream);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = scratch_.bytes;
    for (const Term& term : terms_) bytes += term.executor->scratch_bytes();
    return bytes;
  }

 private:
  static constexpr int to_scratch = -1;

  struct Term {
    std::unique_ptr<Executor> executor;
    int input_part;  ///< 0 is the real part, and 1 the imaginary.
    int output_part;
  };

  Problem problem_;
  Triple extents_;
  std::vector<Term> terms_;
  Buffer scratch_;
};

}  // namespace

std::unique_ptr<Executor> assemble(const Reduction& reduction, const Candidate& candidate,
                                   const Device& device) {
  if (is_complex(reduction.output_type))
    return std::make_unique<ComplexExecutor>(reduction, candidate, device);
  const Combination combination = reduction.marks_gaps
                                      ? Combination{Rule::keep_gaps, {reduction.problem.input_type}}
                                      : reduction.problem.combination;
  return build_real(reduction, reduction.taps, reduction.problem.fill, combination, candidate, device);
}

}  // namespace faltung::convolution
