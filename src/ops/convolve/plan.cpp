#include "plan/plan.hpp"

#include "faltung/convolve.hpp"
#include "ops/convolve/adjoint.hpp"
#include "ops/convolve/assembly.hpp"
#include "ops/convolve/tiled/tiled_plan.hpp"

namespace faltung::convolution {
namespace {

/// The convolution, or its adjoint.
struct Direction {
  Reduction reduction;
  std::unique_ptr<Executor> executor = {};  ///< Null for an empty image, and for work in tiles.

  [[nodiscard]] std::int64_t scratch_bytes() const { return executor ? executor->scratch_bytes() : 0; }
};

class State final : public Plan::State {
 public:
  State(Reduction reduction, const ConstView& image, const ConstView& kernel,
        const ConvolutionOptions& options)
      : Plan::State(Stage(image, options.device), reduction.output_shape, reduction.output_type),
        forward{std::move(reduction)},
        method_(options.method),
        effort_(options.effort),
        is_limited_(options.memory_limit > 0) {
    placement = place(forward.reduction, stage.home(), options);
    if (tiled::is_needed(forward.reduction, stage.home(), device(), options)) {
      tiles_ = std::make_unique<tiled::TiledPlan>(image, kernel, options, tiled::Order::any);
    } else {
      ranking = build(forward);
    }
  }

  void run(const Direction& direction, const ConstView& image, const View& out, Stream stream) {
    const Reduction& reduction = direction.reduction;
    require_planned("image", image, reduction.input_shape, reduction.input_type);
    require_planned("output", out, reduction.output_shape, reduction.output_type);
    stage.run(device(), {{"image", image}, {"output", out, Access::write}}, stream, [&](Stage::Call& call) {
      if (tiles_ && &direction == &forward) return tiles_->run(image, out);
      if (!direction.executor) return;
      for_each_batch(reduction, call.readable(image), call.writable(out),
                     [&](const Operands& operands) { direction.executor->run(operands, call.stream); });
    });
  }

  /// Planned when it is first used.
  const Direction& adjoint() {
    if (tiles_ && is_limited_)
      fail(ErrorKind::unsupported, "the adjoint is not computed in tiles; use a plan without memory_limit");
    if (adjoint_) return *adjoint_;
    Direction made{adjoint_of(forward.reduction)};
    build(made);
    return adjoint_.emplace(std::move(made));
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return (tiles_ ? tiles_->working_bytes() : forward.scratch_bytes()) +
           (adjoint_ ? adjoint_->scratch_bytes() : 0);
  }

  [[nodiscard]] std::string describe_problem() const override {
    const Reduction& reduction = forward.reduction;
    std::span<const std::int64_t> taps = reduction.problem.kernel;
    if (taps.front() == 1) taps = taps.subspan(1);
    return fmt::format("{} {} to {} {}, {} taps, {} sums", to_string(reduction.input_shape),
                       name_of(reduction.input_type), to_string(output_shape), name_of(output_type),
                       to_string(taps), name_of(reduction.problem.sum_type));
  }

  [[nodiscard]] std::string method() const override {
    return tiles_ ? tiles_->plan().method() : Plan::State::method();
  }
  [[nodiscard]] std::string summary() const override {
    return tiles_ ? tiles_->plan().summary() : Plan::State::summary();
  }
  [[nodiscard]] std::string explain() const override {
    return tiles_ ? tiles_->explain() : Plan::State::explain();
  }

  Direction forward;

 private:
  std::vector<Candidate> build(Direction& direction) const {
    const Reduction& reduction = direction.reduction;
    const bool is_empty = element_count(reduction.input_shape) == 0;
    std::vector<Candidate> ranked = planner.rank(reduction.problem, device(), method_,
                                                 is_empty ? Effort::estimate : effort_, reduction.taps);
    if (!is_empty) direction.executor = assemble(reduction, ranked.front(), device());
    return ranked;
  }

  std::string method_;
  Effort effort_;
  bool is_limited_;
  std::unique_ptr<tiled::TiledPlan> tiles_;
  std::optional<Direction> adjoint_;
};

}  // namespace

ReducedPlan::ReducedPlan(Reduction reduction, const ConstView& image, const ConstView& kernel,
                         const ConvolutionOptions& options)
    : Plan(std::make_unique<convolution::State>(std::move(reduction), image, kernel, options)) {}

void ReducedPlan::run(const ConstView& image, const View& out) {
  auto& state = static_cast<convolution::State&>(*state_);
  state.run(state.forward, image, out, {});
}

}  // namespace faltung::convolution

namespace faltung {

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const ConstView& kernel,
                                 const ConvolutionOptions& options)
    : Plan(std::make_unique<convolution::State>(convolution::reduce(image, kernel, options), image, kernel,
                                                options)) {}

void ConvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  auto& state = static_cast<convolution::State&>(*state_);
  state.run(state.forward, image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out = state_->make_output();
  run(image, out, stream);
  return out;
}

void ConvolutionPlan::adjoint(const ConstView& input, const View& out, Stream stream) {
  auto& state = static_cast<convolution::State&>(*state_);
  state.run(state.adjoint(), input, out, stream);
}

Array ConvolutionPlan::adjoint(const ConstView& input, Stream stream) {
  const convolution::Reduction& reduction = static_cast<convolution::State&>(*state_).adjoint().reduction;
  Array out = state_->stage.make_array(reduction.output_type, reduction.output_shape);
  adjoint(input, out, stream);
  return out;
}

}  // namespace faltung
