#include <ostream>

#include "exact/convolver.hpp"
#include "plan/explanation.hpp"

namespace faltung {
namespace {

ExactOptions options_for_one_run(const ConstView& a, const ExactOptions& options, Stream stream) {
  return for_one_run(options, Home(a, options.device, stream));
}

}  // namespace

class ExactPlan::Implementation : public exact::Convolver {
  using Convolver::Convolver;
};

ExactPlan::ExactPlan(const ConstView& a, const ConstView& b, const ExactOptions& options)
    : implementation_(std::make_unique<Implementation>(a, b, options)) {
  implementation_->start_with(b);
}

ExactPlan::ExactPlan(ExactPlan&&) noexcept = default;
ExactPlan& ExactPlan::operator=(ExactPlan&&) noexcept = default;
ExactPlan::~ExactPlan() = default;

void ExactPlan::run(const ConstView& a, const View& out, Stream stream) {
  implementation_->run(a, out, stream);
}

Array ExactPlan::run(const ConstView& a, Stream stream) {
  Array out = implementation_->make_output();
  run(a, out, stream);
  return out;
}

void ExactPlan::replace(const ConstView& b, Stream stream) { implementation_->replace(b, stream); }

const Shape& ExactPlan::output_shape() const { return implementation_->reduction().output_shape; }

ElementType ExactPlan::output_type() const { return implementation_->reduction().output_type; }

std::string ExactPlan::method() const { return implementation_->chosen().method; }

std::string ExactPlan::device() const { return implementation_->device().info.id; }

std::int64_t ExactPlan::scratch_bytes() const { return implementation_->scratch_bytes(); }

std::string ExactPlan::explain() const { return implementation_->explain(); }

std::string ExactPlan::summary() const {
  return summarise(implementation_->chosen(), implementation_->device());
}

std::ostream& operator<<(std::ostream& stream, const ExactPlan& plan) { return stream << plan.summary(); }

Array convolve_exact(const ConstView& a, const ConstView& b, const ExactOptions& options, Stream stream) {
  exact::Convolver convolver(a, b, options_for_one_run(a, options, stream), stream);
  Array out = convolver.make_output();
  convolver.run_once(a, b, out, stream);
  finish_one_run(convolver.device().info.id, stream);
  return out;
}

void convolve_exact(const ConstView& a, const ConstView& b, const View& out, const ExactOptions& options,
                    Stream stream) {
  exact::Convolver convolver(a, b, options_for_one_run(a, options, stream), stream);
  convolver.run_once(a, b, out, stream);
  finish_one_run(convolver.device().info.id, stream);
}

}  // namespace faltung
