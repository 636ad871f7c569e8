#include "faltung/convolve.hpp"
#include "plan/plan.hpp"

namespace faltung {
namespace {

template <class Taps>
ConvolutionPlan plan_once(const ConstView& image, const Taps& kernel, const ConvolutionOptions& options,
                          Stream stream) {
  const Stage stage(image, options.device, stream);
  stream.done = nullptr;  // The one event that the caller takes over is that of the run.
  return {image, kernel, for_one_run(options, stage), stream};
}

Array run_once(ConvolutionPlan plan, const ConstView& image, Stream stream) {
  Array out = plan.run(image, stream);
  finish_one_run(plan.device(), stream);
  return out;
}

template <class Taps>
void run_once_into(const ConstView& image, const Taps& kernel, const View& out, ConvolutionOptions options,
                   Stream stream) {
  options.dtype = options.dtype.value_or(out.type());
  ConvolutionPlan plan = plan_once(image, kernel, options, stream);
  plan.run(image, out, stream);
  finish_one_run(plan.device(), stream);
}

}  // namespace

Array convolve(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
               Stream stream) {
  return run_once(plan_once(image, kernel, options, stream), image, stream);
}

void convolve(const ConstView& image, const ConstView& kernel, const View& out,
              const ConvolutionOptions& options, Stream stream) {
  run_once_into(image, kernel, out, options, stream);
}

Array convolve(const ConstView& image, const kernels::Kernel& kernel, const ConvolutionOptions& options,
               Stream stream) {
  return run_once(plan_once(image, kernel, options, stream), image, stream);
}

void convolve(const ConstView& image, const kernels::Kernel& kernel, const View& out,
              const ConvolutionOptions& options, Stream stream) {
  run_once_into(image, kernel, out, options, stream);
}

}  // namespace faltung
