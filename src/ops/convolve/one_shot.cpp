#include "faltung/convolve.hpp"
#include "plan/plan.hpp"

namespace faltung {
namespace {

ConvolutionPlan plan_once(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
                          Stream stream) {
  const Stage stage(image, options.device, stream);
  stream.done = nullptr;  // The one event that the caller takes over is that of the run.
  return {image, kernel, for_one_run(options, stage), stream};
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
