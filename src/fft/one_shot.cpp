#include "faltung/fft.hpp"

namespace faltung {
namespace {

FftPlan plan_once(const ConstView& input, FftOptions options) {
  options.expected_runs = 1;
  return FftPlan(input, options);
}

}  // namespace

Array fft(const ConstView& input, const FftOptions& options, Stream stream) {
  FftPlan plan = plan_once(input, options);
  Array out = plan.run(input, stream);
  synchronize(plan.device(), stream);
  return out;
}

void fft(const ConstView& input, const View& out, const FftOptions& options, Stream stream) {
  FftPlan plan = plan_once(input, options);
  plan.run(input, out, stream);
  synchronize(plan.device(), stream);
}

}  // namespace faltung
