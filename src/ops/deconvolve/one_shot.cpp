#include "faltung/deconvolve.hpp"
#include "runtime/call.hpp"

namespace faltung {
namespace {

DeconvolutionPlan plan_once(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options,
                            Stream stream) {
  stream.done = nullptr;  // The one event that the caller takes over is that of the run.
  return {image, psf, options, stream};
}

}  // namespace

Array deconvolve(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options,
                 Stream stream) {
  DeconvolutionPlan plan = plan_once(image, psf, options, stream);
  Array out = plan.run(image, stream);
  finish_one_run(plan.device(), stream);
  return out;
}

void deconvolve(const ConstView& image, const ConstView& psf, const View& out,
                const DeconvolutionOptions& options, Stream stream) {
  DeconvolutionOptions typed = options;
  typed.dtype = options.dtype.value_or(out.type());
  DeconvolutionPlan plan = plan_once(image, psf, typed, stream);
  plan.run(image, out, stream);
  finish_one_run(plan.device(), stream);
}

}  // namespace faltung
