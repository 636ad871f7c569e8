#include <ostream>

#include "convolve/adjoint.hpp"
#include "convolve/pipeline.hpp"
#include "convolve/placement.hpp"
#include "faltung/convolve.hpp"
#include "plan/planner.hpp"
#include "runtime/registry.hpp"

namespace faltung {

class ConvolutionPlan::Implementation {
 public:
  Implementation(Reduction reduction, const Device& views_home, const ConvolutionOptions& options)
      : home(views_home),
        placement(place(reduction, home, options)),
        device(*placement.device),
        forward(std::move(reduction), home, device, options.method, options.effort),
        method_(options.method),
        effort_(options.effort) {}

  /// Planned when it is first used.
  Pipeline& adjoint() {
    if (!adjoint_)
      adjoint_ = std::make_unique<Pipeline>(adjoint_of(forward.reduction()), home, device, method_, effort_);
    return *adjoint_;
  }

  [[nodiscard]] Array run_into_new_array(Pipeline& pipeline, const ConstView& input, Stream stream) const {
    Array out(pipeline.reduction().output_type, pipeline.reduction().output_shape, home.info.id);
    pipeline.run(input, out, stream);
    return out;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const {
    return forward.scratch_bytes() + (adjoint_ ? adjoint_->scratch_bytes() : 0);
  }

  const Device& home;  ///< Where the caller's views lie.
  const Placement placement;
  const Device& device;
  Pipeline forward;

 private:
  std::string method_;
  Effort effort_;
  std::unique_ptr<Pipeline> adjoint_;
};

ConvolutionPlan::ConvolutionPlan(const ConstView& image, const ConstView& kernel,
                                 const ConvolutionOptions& options)
    : implementation_(
          std::make_unique<Implementation>(reduce(image, kernel, options), device_of(image), options)) {}

ConvolutionPlan::ConvolutionPlan(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan& ConvolutionPlan::operator=(ConvolutionPlan&&) noexcept = default;
ConvolutionPlan::~ConvolutionPlan() = default;

void ConvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  implementation_->forward.run(image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  return implementation_->run_into_new_array(implementation_->forward, image, stream);
}

void ConvolutionPlan::adjoint(const ConstView& result, const View& out, Stream stream) {
  implementation_->adjoint().run(result, out, stream);
}

Array ConvolutionPlan::adjoint(const ConstView& result, Stream stream) {
  return implementation_->run_into_new_array(implementation_->adjoint(), result, stream);
}

const Shape& ConvolutionPlan::output_shape() const {
  return implementation_->forward.reduction().output_shape;
}

ElementType ConvolutionPlan::output_type() const { return implementation_->forward.reduction().output_type; }

std::string ConvolutionPlan::method() const { return implementation_->forward.ranking().front().method; }

std::string ConvolutionPlan::device() const { return implementation_->device.info.id; }

std::int64_t ConvolutionPlan::scratch_bytes() const { return implementation_->scratch_bytes(); }

std::string ConvolutionPlan::explain() const {
  const Implementation& plan = *implementation_;
  const Problem& problem = plan.forward.reduction().problem;
  std::span<const std::int64_t> taps = problem.kernel;
  if (taps.front() == 1) taps = taps.subspan(1);
  std::string text = fmt::format("problem: {} {} to {} {}, {} taps, {} sums\n",
                                 to_string(plan.forward.reduction().input_shape),
                                 name_of(plan.forward.reduction().input_type), to_string(output_shape()),
                                 name_of(output_type()), to_string(taps), name_of(problem.sum_type));
  if (!plan.placement.reasoning.empty()) text += "devices:\n" + plan.placement.reasoning;
  return text + fmt::format("candidates on {}:\n{}choice: {}\n", device(),
                            format_ranking(plan.forward.ranking()), summary());
}

std::string ConvolutionPlan::summary() const {
  const Parameters& parameters = implementation_->forward.ranking().front().parameters;
  return fmt::format("{}{} on {} ({})", method(),
                     parameters.empty() ? "" : " (" + to_string(parameters) + ")", device(),
                     implementation_->device.info.name);
}

std::ostream& operator<<(std::ostream& stream, const ConvolutionPlan& plan) {
  return stream << plan.summary();
}

}  // namespace faltung
