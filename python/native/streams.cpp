#include "streams.hpp"

#include "runtime/capture.hpp"
#include "runtime/cuda/cuda_device.hpp"
#include "runtime/registry.hpp"

namespace faltung::python {

void require_default_stream(const ConstView& view) {
  const cuda::Gpu& gpu = cuda::as_gpu(*hold_device_of(view));
  const cuda::ContextScope scope = gpu.enter();
  gpu.require_uncaptured({}, "make a plan");
}

bool order_streams(const ConstView& view, Stream first, Stream second) {
  const Device& device = *hold_device_of(view);
  if (capture_id(device, first) || capture_id(device, second)) return false;
  if (first.handle == second.handle) return true;
  const std::unique_ptr<Fence> fence = as_accelerator(device).make_fence();
  fence->place_on(first);
  fence->hold_back(second);
  return true;
}

}  // namespace faltung::python
