#include "fence.hpp"

#include "runtime/cuda/driver.hpp"
#include "runtime/shared_library.hpp"

namespace faltung::python {
namespace {

using cuda::Result;

constexpr unsigned without_timing = 2;
constexpr Result not_ready = 600;

struct EventDriver : cuda::Driver {
  EventDriver() {
    const SharedLibrary library({"libcuda.so.1"});
    library.bind(create, "cuEventCreate");
    library.bind(destroy, "cuEventDestroy_v2");
    library.bind(record, "cuEventRecord");
    library.bind(query, "cuEventQuery");
    library.bind(wait_on_stream, "cuStreamWaitEvent");
    library.bind(get_capture_status, "cuStreamIsCapturing");
  }

  Result (*create)(CUevent_st**, unsigned) = nullptr;
  Result (*destroy)(CUevent_st*) = nullptr;
  Result (*record)(CUevent_st*, CUstream_st*) = nullptr;
  Result (*query)(CUevent_st*) = nullptr;
  Result (*wait_on_stream)(CUstream_st*, CUevent_st*, unsigned) = nullptr;
  Result (*get_capture_status)(CUstream_st*, int*) = nullptr;
};

const EventDriver& driver() {
  static const EventDriver loaded;
  return loaded;
}

/// The default streams are those of the current context.
template <class Call>
Result in_context(CUctx_st* context, const Call& call) {
  driver().cuCtxPushCurrent(context);
  const Result result = call();
  driver().cuCtxPopCurrent(&context);
  return result;
}

template <class Call>
void unless_captured(CUctx_st* context, Stream stream, const Call& call) {
  auto* const handle = static_cast<CUstream_st*>(stream.handle);
  const Result result = in_context(context, [&] {
    int status = 0;
    driver().get_capture_status(handle, &status);
    return status == 0 ? call(handle) : 0;
  });
  driver().check(result, "order the runs of a plan");
}

}  // namespace

Fence::Fence(const ConstView& view) {
  int ordinal = 0;
  int device = 0;
  driver().cuPointerGetAttribute(&ordinal, cuda::pointer_device_ordinal,
                                 reinterpret_cast<cuda::Pointer>(view.address().base));
  driver().check(driver().cuDeviceGet(&device, ordinal), "find a device");
  driver().check(driver().cuDevicePrimaryCtxRetain(&context_, device), "open a device");
  driver().check(in_context(context_, [this] { return driver().create(&event_, without_timing); }),
                 "create an event");
}

Fence::~Fence() { driver().destroy(event_); }

void Fence::hold_back(Stream stream) const {
  unless_captured(context_, stream,
                  [this](CUstream_st* handle) { return driver().wait_on_stream(handle, event_, 0); });
}

void Fence::place_on(Stream stream) {
  unless_captured(context_, stream, [this](CUstream_st* handle) { return driver().record(event_, handle); });
}

bool Fence::is_passed() const { return driver().query(event_) != not_ready; }

}  // namespace faltung::python
