#include "fence.hpp"

#include "runtime/capture.hpp"
#include "runtime/cuda/cuda_device.hpp"
#include "runtime/registry.hpp"

namespace faltung::python {

Fence::Fence(const ConstView& view) : gpu_(cuda::as_gpu(*hold_device_of(view))) {
  const cuda::Driver& driver = gpu_.driver();
  const cuda::ContextScope scope = gpu_.enter();
  driver.check(driver.cuEventCreate(&event_, cuda::event_without_timing), "create an event");
}

Fence::~Fence() { gpu_.driver().cuEventDestroy(event_); }

void Fence::hold_back(Stream stream) const {
  const cuda::ContextScope scope = gpu_.enter();  // The default streams are those of the current context.
  gpu_.driver().check(gpu_.driver().cuStreamWaitEvent(static_cast<CUstream_st*>(stream.handle), event_, 0),
                      "order the runs of a plan");
}

void Fence::place_on(Stream stream) {
  const cuda::ContextScope scope = gpu_.enter();
  gpu_.driver().check(gpu_.driver().cuEventRecord(event_, static_cast<CUstream_st*>(stream.handle)),
                      "order the runs of a plan");
}

bool Fence::is_passed() const {
  const cuda::RelaxedCapture relaxed(gpu_.driver());
  return gpu_.driver().cuEventQuery(event_) != cuda::not_ready;
}

void require_default_stream(const ConstView& view) {
  const cuda::Gpu& gpu = cuda::as_gpu(*hold_device_of(view));
  const cuda::ContextScope scope = gpu.enter();
  gpu.require_uncaptured({}, "make a plan");
}

bool order_streams(const ConstView& view, Stream first, Stream second) {
  const Device& device = *hold_device_of(view);
  if (capture_id(device, first) || capture_id(device, second)) return false;
  if (first.handle == second.handle) return true;
  Fence fence(view);
  fence.place_on(first);
  fence.hold_back(second);
  return true;
}

}  // namespace faltung::python
