#include <ostream>

#include "convolve/adjoint.hpp"
#include "convolve/pipeline.hpp"
#include "convolve/placement.hpp"
#include "convolve/tiled/tiled_plan.hpp"
#include "faltung/convolve.hpp"
#include "plan/planner.hpp"
#include "runtime/registry.hpp"

namespace faltung {

class ConvolutionPlan::Implementation {
 public:
  Implementation(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options)
      : reduction(reduce(image, kernel, options)),
        home(device_of(image)),
        placement(place(reduction, home, options)),
        device(*placement.device),
        method_(options.method),
        effort_(options.effort),
        is_limited_(options.memory_limit > 0) {
    if (tiled::is_needed(reduction, home, device, options)) {
      tiles = std::make_unique<tiled::TiledPlan>(image, kernel, options, tiled::Order::any);
    } else {
      forward = std::make_unique<Pipeline>(reduction, home, device, method_, effort_);
    }
  }

  void run(const ConstView& image, const View& out, Stream stream) const {
    if (forward) return forward->run(image, out, stream);
    require_views(reduction, home, image, out);
    require_stream_of(device, stream);
    tiles->run(image, out);
  }

  /// Planned when it is first used.
  Pipeline& adjoint() {
    if (tiles && is_limited_)
      fail(ErrorKind::unsupported, "the adjoint is not computed in tiles; use a plan without memory_limit");
    if (!adjoint_)
      adjoint_ = std::make_unique<Pipeline>(adjoint_of(reduction), home, device, method_, effort_);
    return *adjoint_;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const {
    return (tiles ? tiles->working_bytes() : forward->scratch_bytes()) +
           (adjoint_ ? adjoint_->scratch_bytes() : 0);
  }

  const Reduction reduction;
  const Device& home;  ///< Where the caller's views lie.
  const Placement placement;
  const Device& device;
  std::unique_ptr<Pipeline> forward;  ///< Null if the work is done in tiles.
  std::unique_ptr<tiled::TiledPlan> tiles;

 private:
  std::string method_;
  Effort effort_;
  bool is_limited_;
  std::unique_ptr<Pipeline> adjoint_;
};

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const ConstView& kernel,
                                 const ConvolutionOptions& options)
    : implementation_(std::make_unique<Implementation>(image, kernel, options)) {}

ConvolutionPlan::ConvolutionPlan(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan& ConvolutionPlan::operator=(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan::~ConvolutionPlan() = default;

void ConvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  implementation_->run(image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out(output_type(), output_shape(), implementation_->home.info.id);
  run(image, out, stream);
  return out;
}

void ConvolutionPlan::adjoint(const ConstView& result, const View& out, Stream stream) {
  implementation_->adjoint().run(result, out, stream);
}

Array ConvolutionPlan::adjoint(const ConstView& result, Stream stream) {
  const Reduction& reduction = implementation_->adjoint().reduction();
  Array out(reduction.output_type, reduction.output_shape, implementation_->home.info.id);
  adjoint(result, out, stream);
  return out;
}

const Shape& ConvolutionPlan::output_shape() const { return implementation_->reduction.output_shape; }

ElementType ConvolutionPlan::output_type() const { return implementation_->reduction.output_type; }

std::string ConvolutionPlan::method() const {
  if (implementation_->tiles) return implementation_->tiles->plan().method();
  return implementation_->forward->ranking().front().method;
}

std::string ConvolutionPlan::device() const { return implementation_->device.info.id; }

std::int64_t ConvolutionPlan::scratch_bytes() const { return implementation_->scratch_bytes(); }

std::string ConvolutionPlan::explain() const {
  if (implementation_->tiles) return implementation_->tiles->explain();
  const Implementation& plan = *implementation_;
  const Problem& problem = plan.reduction.problem;
  std::span<const std::int64_t> taps = problem.kernel;
  if (taps.front() == 1) taps = taps.subspan(1);
  std::string text =
      fmt::format("problem: {} {} to {} {}, {} taps, {} sums\n", to_string(plan.reduction.input_shape),
                  name_of(plan.reduction.input_type), to_string(output_shape()), name_of(output_type()),
                  to_string(taps), name_of(problem.sum_type));
  if (!plan.placement.reasoning.empty()) text += "devices:\n" + plan.placement.reasoning;
  return text + fmt::format("candidates on {}:\n{}choice: {}\n", device(),
                            format_ranking(plan.forward->ranking()), summary());
}

std::string ConvolutionPlan::summary() const {
  if (implementation_->tiles) return implementation_->tiles->plan().summary();
  const Parameters& parameters = implementation_->forward->ranking().front().parameters;
  return fmt::format("{}{} on {} ({})", method(),
                     parameters.empty() ? "" : " (" + to_string(parameters) + ")", device(),
                     implementation_->device.info.name);
}

std::ostream& operator<<(std::ostream& stream, const ConvolutionPlan& plan) {
  return stream << plan.summary();
}

}  // namespace faltung
