#include "plan/plan.hpp"

#include "core/slabs.hpp"
#include "memory/device_copy.hpp"
#include "memory/fill.hpp"
#include "ops/fft/reduction.hpp"

namespace faltung::fourier {
namespace {

/// Of two views of one shape and type on one device.
bool are_the_same(const ConstView& first, const ConstView& second) {
  for (std::size_t axis = 0; axis < first.rank(); ++axis) {
    if (first.shape()[axis] > 1 && first.strides()[axis] != second.strides()[axis]) return false;
  }
  return position_of(first.address()) == position_of(second.address()) && may_overlap(first, second);
}

class State final : public Plan::State {
 public:
  State(Reduction reduction, const ConstView& input, const FftOptions& options)
      : Plan::State(Stage(input, options.device), reduction.output_shape, reduction.output_type),
        reduction_(std::move(reduction)),
        keeps_views_(std::ranges::is_sorted(reduction_.order) && reduction_.kept_shape == input.shape()),
        input_fits_(reduction_.input_type == input_type_of(problem()) &&
                    reduction_.kept_shape == input_shape_of(problem())) {
    const std::int64_t bytes = element_count(reduction_.kept_shape) * size_of(reduction_.input_type) +
                               element_count(output_shape) * size_of(output_type);
    placement = planner.place(problem(), options.method,
                              {"input", options.device, options.expected_runs, bytes}, stage.home());
    const bool is_empty = element_count(output_shape) == 0;
    ranking = planner.rank(problem(), device(), options.method, is_empty ? Effort::estimate : options.effort);
    if (is_empty) return;
    executor_ = planner.build(ranking.front(), problem(), device());
    if (reduction_.kept_shape != input_shape_of(problem())) eraser_.emplace(device());
    if (problem().is_real() && !input_fits_) prepared();
  }

  void run(const ConstView& input, const View& out, Stream stream) {
    require_planned("input", input, reduction_.input_shape, reduction_.input_type);
    require_planned("output", out, output_shape, output_type);
    stage.run(device(), {{"input", input}, {"output", out, Access::write, true}}, stream,
              [&](Stage::Call& call) {
                if (!executor_) return;
                if (keeps_views_) return transform(call, input, out);
                const ConstView kept(input.address(), input.type(), reduction_.kept_shape,
                                     transposed(input, reduction_.order).strides());
                transform(call, kept, transposed(out, reduction_.order));
              });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return (executor_ ? executor_->scratch_bytes() : 0) + prepared_memory_.bytes;
  }

  [[nodiscard]] std::string describe_problem() const override {
    std::vector<int> axes;
    Shape lengths;
    for (const int axis : problem().axes) {
      axes.push_back(reduction_.order[axis]);
      lengths.push_back(problem().shape[axis]);
    }
    return fmt::format("{} {} to {} {}, {}{} transform of {} along {} {}", to_string(reduction_.input_shape),
                       name_of(reduction_.input_type), to_string(output_shape), name_of(output_type),
                       problem().is_real() ? "real " : "", problem().is_inverse() ? "inverse" : "forward",
                       to_string(lengths), axes.size() == 1 ? "axis" : "axes", fmt::join(axes, ","));
  }

 private:
  [[nodiscard]] const Problem& problem() const { return reduction_.problem; }

  /// The views have the problem's axes.
  void transform(Stage::Call& call, const ConstView& input, const View& out) {
    const bool is_moved = &device() != &stage.home();
    const Form aligned{.alignment = size_of(out.type())};
    if (is_moved && input_fits_ && !problem().is_real()) {
      const View& both = call.in_place(input, out, aligned);
      executor_->run(both, both, call.stream);
    } else {
      const ConstView& source = is_moved ? call.readable(input, Form::dense(input)) : input;
      transform_on_device(source, call.writable(out, aligned), call.stream);
    }
    call.deliver();
  }

  /// An input that the executor cannot take is converted and padded, into the output if that can hold it.
  void transform_on_device(const ConstView& input, const View& out, Stream stream) {
    if (input_fits_ && !problem().is_real() && are_the_same(input, out))
      return executor_->run(out, out, stream);
    const bool overlaps = may_share_memory(input, out);
    if (input_fits_ && !overlaps && position_bits(input) % size_of(input.type()) == 0)
      return executor_->run(input, out, stream);
    const View& padded = problem().is_real() || overlaps ? prepared() : out;
    Box rest{Shape(input.rank(), 0), padded.shape()};
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      Box margin = rest;
      margin.start[axis] = rest.shape[axis] = input.shape()[axis];
      margin.shape[axis] -= input.shape()[axis];
      if (element_count(margin.shape) > 0) eraser_->erase(part_of(padded, margin), stream);
    }
    enqueue_copy(input, part_of(padded, rest), stream);
    executor_->run(padded, out, stream);
  }

  const View& prepared() {
    if (prepared_) return *prepared_;
    const Shape shape = input_shape_of(problem());
    prepared_memory_ = allocate_on(device(), element_count(shape) * size_of(input_type_of(problem())));
    return prepared_.emplace(prepared_memory_.address, input_type_of(problem()), shape);
  }

  const Reduction reduction_;
  bool keeps_views_;  ///< Making views takes the heap, which shows in a transform of a few microseconds.
  bool input_fits_;
  Buffer prepared_memory_;
  std::optional<View> prepared_;
  std::optional<Eraser> eraser_;
  std::unique_ptr<Executor> executor_;  ///< Null for an empty batch.
};

}  // namespace
}  // namespace faltung::fourier

namespace faltung {

FftPlan::FftPlan(const ConstView& input, const FftOptions& options)
    : Plan(std::make_unique<fourier::State>(fourier::reduce(input, options), input, options)) {}

void FftPlan::run(const ConstView& input, const View& out, Stream stream) {
  static_cast<fourier::State&>(*state_).run(input, out, stream);
}

Array FftPlan::run(const ConstView& input, Stream stream) {
  Array out = state_->make_output();
  run(input, out, stream);
  return out;
}

Array fft(const ConstView& input, const FftOptions& options, Stream stream) {
  FftPlan plan(input, for_one_run(options, Stage(input, options.device, stream)));
  Array out = plan.run(input, stream);
  finish_one_run(plan.device(), stream);
  return out;
}

void fft(const ConstView& input, const View& out, const FftOptions& options, Stream stream) {
  FftPlan plan(input, for_one_run(options, Stage(input, options.device, stream)));
  plan.run(input, out, stream);
  finish_one_run(plan.device(), stream);
}

}  // namespace faltung
