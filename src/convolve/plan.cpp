#include <ostream>

#include "convert/home.hpp"
#include "convolve/adjoint.hpp"
#include "convolve/pipeline.hpp"
#include "convolve/placement.hpp"
#include "convolve/tiled/tiled_plan.hpp"
#include "faltung/convolve.hpp"
#include "plan/explanation.hpp"

namespace faltung {

class ConvolutionPlan::Implementation {
 public:
  Implementation(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options)
      : reduction(reduce(image, kernel, options)),
        home(image, options.device),
        placement(place(reduction, home.device(), options)),
        device(*placement.device),
        method_(options.method),
        effort_(options.effort),
        is_limited_(options.memory_limit > 0) {
    if (tiled::is_needed(reduction, home.device(), device, options)) {
      tiles = std::make_unique<tiled::TiledPlan>(image, kernel, options, tiled::Order::any);
    } else {
      forward = std::make_unique<Pipeline>(reduction, home.device(), device, method_, effort_);
    }
  }

  /// `pipeline` is null for the tiles.
  void run(Pipeline* pipeline, const ConstView& image, const View& out, Stream stream) {
    require_views(pipeline != nullptr ? pipeline->reduction() : reduction, home.device(), image, out);
    const auto in_one_piece = [pipeline, &image](const View& target, Stream ordered) {
      pipeline->run(image, target, ordered);
    };
    if (pipeline != nullptr) return home.run(device, image, out, stream, in_one_piece);
    home.run(device, image, out, stream, [&](const View& target, Stream) { tiles->run(image, target); });
  }

  /// Planned when it is first used.
  Pipeline& adjoint() {
    if (tiles && is_limited_)
      fail(ErrorKind::unsupported, "the adjoint is not computed in tiles; use a plan without memory_limit");
    if (!adjoint_)
      adjoint_ = std::make_unique<Pipeline>(adjoint_of(reduction), home.device(), device, method_, effort_);
    return *adjoint_;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const {
    return (tiles ? tiles->working_bytes() : forward->scratch_bytes()) +
           (adjoint_ ? adjoint_->scratch_bytes() : 0);
  }

  const Reduction reduction;
  Home home;
  const DeviceChoice placement;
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
  implementation_->run(implementation_->forward.get(), image, out, stream);
}

Array ConvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out = implementation_->home.make_array(output_type(), output_shape());
  run(image, out, stream);
  return out;
}

void ConvolutionPlan::adjoint(const ConstView& input, const View& out, Stream stream) {
  implementation_->run(&implementation_->adjoint(), input, out, stream);
}

Array ConvolutionPlan::adjoint(const ConstView& input, Stream stream) {
  const Reduction& reduction = implementation_->adjoint().reduction();
  Array out = implementation_->home.make_array(reduction.output_type, reduction.output_shape);
  adjoint(input, out, stream);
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
  return fmt::format("problem: {} {} to {} {}, {} taps, {} sums\n{}", to_string(plan.reduction.input_shape),
                     name_of(plan.reduction.input_type), to_string(output_shape()), name_of(output_type()),
                     to_string(taps), name_of(problem.sum_type),
                     explain_choice(plan.placement, plan.forward->ranking()));
}

std::string ConvolutionPlan::summary() const {
  if (implementation_->tiles) return implementation_->tiles->plan().summary();
  return summarise(implementation_->forward->ranking().front(), implementation_->device);
}

std::ostream& operator<<(std::ostream& stream, const ConvolutionPlan& plan) {
  return stream << plan.summary();
}

}  // namespace faltung
