#include "faltung/convolve.hpp"
#include "plan/plan.hpp"

namespace faltung {
namespace {

ConvolutionPlan plan_once(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
                          Stream stream) {
  const Stage stage(image, options.device, stream);
  const ConvolutionOptions once = for_one_run(options, stage);
  // Work on the stream may still be writing the taps.
  if (kernel.memory() != Memory::host && stream.handle != nullptr) {
    stream.done = nullptr;
    const Stage of_taps(kernel, "auto", stream);
    if (is_callers_context(of_taps.home())) return {image, copy_to(kernel, "cpu", stream), once};
    synchronize(of_taps.home().info.id, stream);
  }
  return {image, kernel, once};
}

}  // namespace

Array convolve(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
               Stream stream) {
  ConvolutionPlan plan = plan_once(image, kernel, options, stream);
  Array out = plan.run(image, stream);
  finish_one_run(plan.device(), stream);
  return out;
}

void convolve(const ConstView& image, const ConstView& kernel, const View& out,
              const ConvolutionOptions& options, Stream stream) {
  ConvolutionOptions typed = options;
  typed.dtype = options.dtype.value_or(out.type());
  ConvolutionPlan plan = plan_once(image, kernel, typed, stream);
  plan.run(image, out, stream);
  finish_one_run(plan.device(), stream);
}

}  // namespace faltung
