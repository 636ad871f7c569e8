
#include "faltung/convolve.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

ConvolutionPlan plan_once(const ConstView& image, const ConstView& kernel, ConvolutionOptions options,
                          Stream stream) {
  // Work on the stream may still be writing the taps.
  if (kernel.memory() != Memory::host && stream.handle != nullptr)
    synchronize(device_of(kernel).info.id, stream);
  options.expected_runs = 1;
  return {image, kernel, options};
}

}  // namespace

Array convolve(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
               Stream stream) {
  ConvolutionPlan plan = plan_once(image, kernel, options, stream);
  Array out = plan.run(image, stream);
  synchronize(plan.device(), stream);
  return out;
}

void convolve(const ConstView& image, const ConstView& kernel, const View& out,
              const ConvolutionOptions& options, Stream stream) {
  ConvolutionOptions typed = options;
  typed.dtype = options.dtype.value_or(out.type());
  ConvolutionPlan plan = plan_once(image, kernel, typed, stream);
  plan.run(image, out, stream);
  synchronize(plan.device(), stream);
}

}  // namespace faltung
