#include "plan/plan.hpp"

#include "core/element_traits.hpp"
#include "faltung/convolve.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/adjoint.hpp"
#include "ops/convolve/captured_taps.hpp"
#include "ops/convolve/direction.hpp"
#include "ops/convolve/gathering.hpp"
#include "ops/convolve/gradient/kernel_gradient.hpp"
#include "ops/convolve/kernels/lines.hpp"
#include "ops/convolve/tiled/tiled_plan.hpp"

namespace faltung::convolution {
namespace {

class State final : public Plan::State {
 public:
  State(Reduction reduction, const ConstView& image, const GivenKernel& kernel,
        const ConvolutionOptions& options, Stream stream)
      : Plan::State(Stage(image, options.device, stream), reduction.output_shape, reduction.output_type),
        reduction_(std::move(reduction)),
        method_(options.method),
        effort_(options.effort),
        is_limited_(options.memory_limit > 0) {
    const GivenKernel taps = fetch_if_elsewhere(kernel, stream);
    Kernels kernels = receive(taps);
    placement = place(reduction_, problem_with(reduction_, kernels), stage.home(), options);
    if (tiled::is_needed(reduction_, stage.home(), device(), options)) {
      tiles_ =
          std::make_unique<tiled::TiledPlan>(image, taps, options, tiled::Order::any, reduction_.conventions);
      kernels_ = std::move(kernels);
      return;
    }
    forward_.emplace(reduction_, method_, effort_, device());
    // Without a stream the work goes to the device's own queue, and any stream may run the plan afterwards.
    const bool is_queued = stream.handle != nullptr && stage.home().memory != Memory::host;
    if (is_queued || !kernels.on_device.empty()) require_queue_of(device(), stream);
    take(std::move(kernels), is_queued ? stream : Stream{}, !is_queued);
  }

  [[nodiscard]] std::size_t filtered_rank() const { return reduction_.filtered_axes.size(); }

  void set_kernel(const GivenKernel& kernel, Stream stream) {
    if (kernel.shape() != reduction_.kernel_shape) {
      reject("the new kernel is {}, but the plan is for one of {}; make another plan",
             to_string(kernel.shape()), to_string(reduction_.kernel_shape));
    }
    if (is_complex(kernel.type()) && !reduction_.has_complex_taps)
      reject("the new kernel is {}, but the plan is for a real one; make another plan",
             name_of(kernel.type()));
    const bool is_on_host = stage.home().memory == Memory::host;
    if (!is_on_host) require_queue_of(device(), stream);
    const GivenKernel taps = fetch_if_elsewhere(kernel, stream);
    Kernels kernels = receive(taps);
    if (!tiles_) return take(std::move(kernels), is_on_host ? Stream{} : stream, is_on_host);
    tiles_->set_kernel(taps);
    kernels_ = std::move(kernels);
    is_adjoint_stale_ = true;
  }

  void run(const ConstView& image, const View& out, Stream stream) {
    require_planned("image", image, reduction_.input_shape, reduction_.input_type);
    require_planned("output", out, output_shape, output_type);
    stage.run(device(), {{"image", image}, {"output", out, Access::write}}, stream, [&](Stage::Call& call) {
      if (tiles_) return tiles_->run(image, out);
      if (out.size() == 0) return;
      const CaptureId capture = capture_id(device(), call.stream);
      if (captured_.admit_run(device(), call.stream, capture, kernels_.on_device.empty())) {
        forward_->set_kernels(kernels_, call.stream);
        captured_.note_change(capture);
      }
      run_staged(*forward_, call, image, out);
    });
  }

  /// The adjoint is planned when it is first used, and takes new taps when it next runs.
  void run_adjoint(const ConstView& input, const View& out, Stream stream) {
    if (tiles_ && is_limited_)
      fail(ErrorKind::unsupported, "the adjoint is not computed in tiles; use a plan without memory_limit");
    if (!adjoint_) adjoint_.emplace(adjoint_of(reduction_), method_, effort_, device());
    require_planned("image", input, output_shape, output_type);
    require_planned("output", out, reduction_.input_shape, adjoint_->reduction().output_type);
    stage.run(device(), {{"image", input}, {"output", out, Access::write}}, stream, [&](Stage::Call& call) {
      if (out.size() == 0) return;
      const CaptureId capture = capture_id(device(), call.stream);
      if (captured_.admit_run(device(), call.stream, capture, kernels_.on_device.empty()) ||
          captured_.may_be_replayed() || is_adjoint_stale_) {
        adjoint_->set_kernels(adjoint_of(reduction_, kernels_), call.stream);
        is_adjoint_stale_ = capture.has_value();  // A capture runs nothing.
      }
      run_staged(*adjoint_, call, input, out);
    });
  }

  void run_kernel_gradient(const ConstView& image, const ConstView& cotangent, const View& out,
                           Stream stream) {
    if (tiles_ && is_limited_)
      fail(ErrorKind::unsupported,
           "the kernel gradient is not computed in tiles; use a plan without memory_limit");
    kernels::require_few_enough_taps(reduction_.kernel_shape);
    if (!gradient_) gradient_.emplace(reduction_, method_, device());
    require_planned("image", image, reduction_.input_shape, reduction_.input_type);
    require_planned("cotangent", cotangent, output_shape, output_type);
    require_planned("output", out, reduction_.kernel_shape, adjoint_type(reduction_));
    stage.run(device(), {{"image", image}, {"cotangent", cotangent}, {"output", out, Access::write}}, stream,
              [&](Stage::Call& call) {
                if (out.size() == 0) return;
                const ConstView& samples = call.readable(image);
                const ConstView& weights = call.readable(cotangent);
                gradient_->run(samples, weights, call.writable(out), call.stream);
              });
  }

  [[nodiscard]] Array make_adjoint_output() const {
    return stage.make_array(adjoint_type(reduction_), reduction_.input_shape);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return (tiles_ ? tiles_->working_bytes() : forward_->scratch_bytes()) +
           (adjoint_ ? adjoint_->scratch_bytes() : 0) + (gradient_ ? gradient_->scratch_bytes() : 0);
  }

  [[nodiscard]] std::string describe_problem() const override {
    const Problem& problem = tiles_ ? reduction_.problem : forward_->problem();
    std::span<const std::int64_t> taps = problem.kernel;
    if (taps.front() == 1) taps = taps.subspan(1);
    return fmt::format("{} {} to {} {}, {}{} taps, {} sums", to_string(reduction_.input_shape),
                       name_of(reduction_.input_type), to_string(output_shape), name_of(output_type),
                       problem.kernels > 1 ? fmt::format("{} kernels of ", problem.kernels) : "",
                       to_string(taps), name_of(problem.sum_type));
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

 private:
  void run_staged(Direction& direction, Stage::Call& call, const ConstView& image, const View& out) const {
    const auto work = [&](const ConstView& samples, const View& results) {
      direction.run(samples, results, call.stream);
    };
    with_gathered_items(call, device(), direction.reduction(), image, out, std::cref(work));
  }

  /// Taps on another device than the image's can only come by way of the host.
  [[nodiscard]] GivenKernel fetch_if_elsewhere(const GivenKernel& kernel, Stream stream) const {
    if (kernel.memory() == Memory::host || (kernel.size() > 0 && lies_on(stage.home(), kernel)))
      return kernel;
    stream.done = nullptr;
    return copy_to(kernel, "cpu", stream.memory == kernel.memory() ? stream : Stream{});
  }

  [[nodiscard]] Kernels receive(const GivenKernel& kernel) const {
    if (kernel.memory() == Memory::host) return read_taps(reduction_, kernel);
    require_buffer(stage.home(), "kernel", kernel, Access::read);
    require_aligned(kernel);
    return refer_to_taps(reduction_, kernel);
  }

  void take(Kernels kernels, Stream stream, bool waits) {
    const CaptureId capture = capture_id(device(), stream);
    captured_.admit_change(capture);
    stage.run(device(), {}, stream,
              [&](const Stage::Call& call) { forward_->set_kernels(kernels, call.stream); });
    captured_.note_change(capture);
    kernels_ = kernels.on_device.empty() ? std::move(kernels) : forward_->held();
    is_adjoint_stale_ = true;
    if (&forward_->ranking() != ranked_) ranking = *(ranked_ = &forward_->ranking());
    if (waits && device().memory != Memory::host) as_accelerator(device()).synchronize({});
  }

  Reduction reduction_;
  std::string method_;
  Effort effort_;
  bool is_limited_;
  std::unique_ptr<tiled::TiledPlan> tiles_;
  std::optional<Direction> forward_;  ///< Unless the work is in tiles.
  const std::vector<Candidate>* ranked_ = nullptr;
  Kernels kernels_;
  CapturedTaps captured_;
  std::optional<Direction> adjoint_;
  bool is_adjoint_stale_ = true;
  std::optional<KernelGradient> gradient_;
};

State& state_of(Plan::State& state) { return static_cast<State&>(state); }

std::unique_ptr<State> state_for(const ConstView& image, const kernels::Kernel& described,
                                 const ConvolutionOptions& given, Stream stream) {
  const ConvolutionOptions options = options_for(described, image.shape(), given);
  const GivenKernel kernel(described, options.axes.size());
  return std::make_unique<State>(reduce(image, kernel, options), image, kernel, options, stream);
}

}  // namespace

ReducedPlan::ReducedPlan(Reduction reduction, const ConstView& image, const GivenKernel& kernel,
                         const ConvolutionOptions& options, Stream stream)
    : Plan(std::make_unique<convolution::State>(std::move(reduction), image, kernel, options, stream)) {}

void ReducedPlan::set_kernel(const GivenKernel& kernel, Stream stream) {
  state_of(*state_).set_kernel(kernel, stream);
}

void ReducedPlan::run(const ConstView& image, const View& out, Stream stream) {
  state_of(*state_).run(image, out, stream);
}

}  // namespace faltung::convolution

namespace faltung {

using convolution::state_of;

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const ConstView& kernel,
                                 const ConvolutionOptions& options, Stream stream)
    : Plan(std::make_unique<convolution::State>(convolution::reduce(image, kernel, options), image, kernel,
                                                options, stream)) {}

void ConvolutionPlan::set_kernel(const ConstView& kernel, Stream stream) {
  state_of(*state_).set_kernel(kernel, stream);
}

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const kernels::Kernel& kernel,
                                 const ConvolutionOptions& options, Stream stream)
    : Plan(convolution::state_for(image, kernel, options, stream)) {}

void ConvolutionPlan::set_kernel(const kernels::Kernel& kernel, Stream stream) {
  convolution::State& state = state_of(*state_);
  state.set_kernel({kernel, state.filtered_rank()}, stream);
}

void ConvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  state_of(*state_).run(image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out = state_->make_output();
  run(image, out, stream);
  return out;
}

void ConvolutionPlan::adjoint(const ConstView& input, const View& out, Stream stream) {
  state_of(*state_).run_adjoint(input, out, stream);
}

void ConvolutionPlan::kernel_gradient(const ConstView& image, const ConstView& cotangent, const View& out,
                                      Stream stream) {
  state_of(*state_).run_kernel_gradient(image, cotangent, out, stream);
}

Array ConvolutionPlan::adjoint(const ConstView& input, Stream stream) {
  Array out = state_of(*state_).make_adjoint_output();
  adjoint(input, out, stream);
  return out;
}

}  // namespace faltung
