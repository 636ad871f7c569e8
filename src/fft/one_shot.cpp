#include "convert/home.hpp"
#include "faltung/fft.hpp"

namespace faltung {
namespace {

FftPlan plan_once(const ConstView& input, const FftOptions& options, Stream stream) {
  const Home home(input, options.device, stream);
  return FftPlan(input, for_one_run(options, home));
}

}  // namespace

Array fft(const ConstView& input, const FftOptions& options, Stream stream) {
  FftPlan plan = plan_once(input, options, stream);
  Array out = plan.run(input, stream);
  finish_one_run(plan.device(), stream);
  return out;
}

void fft(const ConstView& input, const View& out, const FftOptions& options, Stream stream) {
  FftPlan plan = plan_once(input, options, stream);
  plan.run(input, out, stream);
  finish_one_run(plan.device(), stream);
}

}  // namespace faltung
