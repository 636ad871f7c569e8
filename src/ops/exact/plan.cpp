#include "ops/exact/convolver.hpp"

namespace faltung {

using exact::Convolver;

ExactPlan::ExactPlan(const ConstView& a, const ConstView& b, const ExactOptions& options)
    : Plan(std::make_unique<Convolver>(exact::reduce(a, b, options), a, options)) {
  static_cast<Convolver&>(*state_).start_with(b);
}

void ExactPlan::run(const ConstView& a, const View& out, Stream stream) {
  static_cast<Convolver&>(*state_).run(a, nullptr, out, stream);
}

Array ExactPlan::run(const ConstView& a, Stream stream) {
  Array out = state_->make_output();
  run(a, out, stream);
  return out;
}

void ExactPlan::replace(const ConstView& b, Stream stream) {
  static_cast<Convolver&>(*state_).replace(b, stream);
}

Array convolve_exact(const ConstView& a, const ConstView& b, const ExactOptions& options, Stream stream) {
  Convolver convolver(exact::reduce(a, b, options), a, for_one_run(options, Stage(a, options.device, stream)),
                      stream);
  Array out = convolver.make_output();
  convolver.run(a, &b, out, stream);
  finish_one_run(convolver.device().info.id, stream);
  return out;
}

void convolve_exact(const ConstView& a, const ConstView& b, const View& out, const ExactOptions& options,
                    Stream stream) {
  Convolver convolver(exact::reduce(a, b, options), a, for_one_run(options, Stage(a, options.device, stream)),
                      stream);
  convolver.run(a, &b, out, stream);
  finish_one_run(convolver.device().info.id, stream);
}

}  // namespace faltung
