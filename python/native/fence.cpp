#include "fence.hpp"

#include "runtime/cuda/cuda_device.hpp"
#include "runtime/registry.hpp"

namespace faltung::python {
namespace {

bool is_captured(const cuda::Gpu& gpu, Stream stream) {
  const cuda::ContextScope scope = gpu.enter();
  int status = cuda::not_capturing;
  gpu.driver().check(gpu.driver().cuStreamIsCapturing(static_cast<CUstream_st*>(stream.handle), &status),
                     "order two streams");
  return status != cuda::not_capturing;
}

template <class Call>
void unless_captured(const cuda::Gpu& gpu, Stream stream, const Call& call) {
  constexpr std::string_view action = "order the runs of a plan";
  auto* const handle = static_cast<CUstream_st*>(stream.handle);
  const cuda::ContextScope scope = gpu.enter();  // The default streams are those of the current context.
  int status = cuda::not_capturing;
  gpu.driver().check(gpu.driver().cuStreamIsCapturing(handle, &status), action);
  if (status == cuda::not_capturing) gpu.driver().check(call(handle), action);
}

}  // namespace

Fence::Fence(const ConstView& view) : gpu_(cuda::as_gpu(*hold_device_of(view))) {
  const cuda::Driver& driver = gpu_.driver();
  const cuda::ContextScope scope = gpu_.enter();
  driver.check(driver.cuEventCreate(&event_, cuda::event_without_timing), "create an event");
}

Fence::~Fence() { gpu_.driver().cuEventDestroy(event_); }

void Fence::hold_back(Stream stream) const {
  unless_captured(gpu_, stream,
                  [this](CUstream_st* handle) { return gpu_.driver().cuStreamWaitEvent(handle, event_, 0); });
}

void Fence::place_on(Stream stream) {
  unless_captured(gpu_, stream,
                  [this](CUstream_st* handle) { return gpu_.driver().cuEventRecord(event_, handle); });
}

bool Fence::is_passed() const { return gpu_.driver().cuEventQuery(event_) != cuda::not_ready; }

bool order_streams(const ConstView& view, Stream first, Stream second) {
  const cuda::Gpu& gpu = cuda::as_gpu(*hold_device_of(view));
  if (is_captured(gpu, first) || is_captured(gpu, second)) return false;
  if (first.handle == second.handle) return true;
  Fence fence(view);
  fence.place_on(first);
  fence.hold_back(second);
  return true;
}

}  // namespace faltung::python
