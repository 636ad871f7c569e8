#include "ops/convolve/adjoint.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/accumulator.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {
namespace {

/// Neighbours in a margin whose targets are neighbours too, in the extended image's indices.
struct MarginRun {
  std::int64_t first, count, target, direction;
};

std::vector<MarginRun> margin_runs(const Problem& forward, Axis axis, std::int64_t extended) {
  const std::int64_t lead = forward.lead[axis];
  std::vector<MarginRun> runs;
  const auto add = [&](std::int64_t index) {
    const std::int64_t target = lead + fold_index(index - lead, forward.input[axis], forward.boundary);
    const std::int64_t direction = forward.boundary == Boundary::wrap ? 1 : -1;
    if (!runs.empty() && index == runs.back().first + runs.back().count &&
        target == runs.back().target + runs.back().count * direction) {
      ++runs.back().count;
    } else {
      runs.push_back({index, 1, target, direction});
    }
  };
  for (std::int64_t index = 0; index < lead; ++index) add(index);
  for (std::int64_t index = lead + forward.input[axis]; index < extended; ++index) add(index);
  return runs;
}

Operand from(Operand operand, Axis axis, std::int64_t index) {
  operand.address.offset += index * operand.strides[axis];
  return operand;
}

/// Takes finished sums through the store, as a correlation with a single tap of 1.
std::unique_ptr<Executor> build_store(const Problem& problem, const Triple& extents, const Device& device) {
  const Problem copy{.input = extents,
                     .output = extents,
                     .batch = problem.batch,
                     .kernels = problem.kernels,
                     .input_type = problem.output_type,
                     .output_type = problem.output_type,
                     .sum_type = problem.sum_type,
                     .combination = problem.combination};
  const std::vector<double> one(copy.kernels, 1);
  return build_with(one, planner.rank(copy, device, "direct", Effort::estimate).front(), copy, device);
}

class FoldingExecutor final : public Executor {
 public:
  FoldingExecutor(std::unique_ptr<Executor> spread, const Problem& problem, const Problem& forward,
                  const Device& device)
      : spread_(std::move(spread)),
        extended_(problem.output),
        forward_(forward),
        type_(problem.output_type),
        scratch_(allocate_on(device, problem.batch * volume(extended_) * size_of(type_))),
        accumulate_(type_, device) {
    if (problem.combination.rule != Rule::plain) store_ = build_store(problem, forward.input, device);
    for (const Axis axis : {z_axis, y_axis, x_axis})
      runs_[axis] = margin_runs(forward, axis, extended_[axis]);
  }

  void set_taps(const TapStack& taps, Stream stream) override { spread_->set_taps(taps, stream); }

  void run(const Operands& operands, Stream stream) override {
    Operand box = dense_operand(scratch_.address, extended_, type_);
    spread_->run({operands.input, box, operands.batch, operands.stack}, stream);
    Triple extents = extended_;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      for (const MarginRun& margin : runs_[axis]) {
        Operand target = from(box, axis, margin.target);
        target.strides[axis] *= margin.direction;
        extents[axis] = margin.count;
        accumulate_({from(box, axis, margin.first), target, operands.batch}, extents, stream);
      }
      box = from(box, axis, forward_.lead[axis]);
      extents[axis] = forward_.input[axis];
    }
    if (store_)
      return store_->run(
          {box, operands.output, operands.batch, operands.stack, operands.others, operands.constants},
          stream);
    enqueue_copy(view_of(box, operands, extents, type_), view_of(operands.output, operands, extents, type_),
                 stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return spread_->scratch_bytes() + scratch_.bytes + (store_ ? store_->scratch_bytes() : 0);
  }

 private:
  std::unique_ptr<Executor> spread_;
  std::unique_ptr<Executor> store_;  ///< Null where a plain copy will do.
  Triple extended_;
  Problem forward_;
  ElementType type_;
  Buffer scratch_;
  Accumulator accumulate_;
  std::array<std::vector<MarginRun>, 3> runs_;
};

}  // namespace

ElementType adjoint_type(const Reduction& forward) {
  return is_complex(forward.output_type) ? complex_of(forward.problem.sum_type) : forward.problem.sum_type;
}

Reduction adjoint_of(const Reduction& forward) {
  if (!forward.is_linear) reject("a plan that interpolates over NaN is not linear, so it has no adjoint");
  Reduction adjoint = forward;
  adjoint.normalizes = false;
  adjoint.input_shape = forward.output_shape;
  const std::size_t added = forward.output_shape.size() - forward.input_shape.size();
  for (const int axis : forward.filtered_axes) adjoint.output_shape[axis] = forward.input_shape[axis - added];
  if (adjoint.output_shape != forward.input_shape) adjoint.summed_shape = forward.input_shape;

  Problem& problem = adjoint.problem;
  problem.bank = 1;
  adjoint.input_type = forward.output_type;
  adjoint.output_type = adjoint_type(forward);
  problem.input_type = real_part_of(adjoint.input_type);
  problem.output_type = problem.sum_type;
  problem.boundary = Boundary::constant;
  problem.fill = 0;
  std::swap(problem.input, problem.output);
  if (forward.problem.boundary != Boundary::constant) adjoint.folded_into = forward.problem;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t reach = problem.kernel[axis] - 1;
    problem.lead[axis] = adjoint.folded_into ? reach : reach - problem.lead[axis];
    if (adjoint.folded_into) problem.output[axis] = problem.input[axis] + reach;
  }
  return adjoint;
}

std::unique_ptr<Executor> build_folding(const Candidate& candidate, const Problem& problem,
                                        const Problem& forward, const Device& device) {
  Problem spread = problem;
  spread.combination = {};
  return std::make_unique<FoldingExecutor>(planner.build(candidate, spread, device), problem, forward,
                                           device);
}

}  // namespace faltung::convolution
