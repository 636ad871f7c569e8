#include "runtime/capture.hpp"

#include "runtime/cuda/cuda_device.hpp"

namespace faltung {
namespace {

struct Capture {
  CaptureId id;
  CUgraph_st* graph = nullptr;
};

Capture capture_of(const Device& device, Stream stream) {
  // The default stream cannot be captured.
  if (device.memory != Memory::cuda || stream.handle == nullptr) return {};
  const cuda::Driver& driver = cuda::as_gpu(device).driver();
  const cuda::ContextScope scope = cuda::as_gpu(device).enter();
  int status = cuda::not_capturing;
  std::uint64_t id = 0;
  CUgraph_st* graph = nullptr;
  driver.check(driver.cuStreamGetCaptureInfo(static_cast<CUstream_st*>(stream.handle), &status, &id, &graph,
                                             nullptr, nullptr),
               "ask whether a stream is captured");
  if (status == cuda::not_capturing) return {};
  return {id, status == cuda::capturing ? graph : nullptr};
}

using Token = std::shared_ptr<const void>;

/// The driver calls it on a thread of its own, which must not call the driver.
void drop_token(void* token) { delete static_cast<Token*>(token); }

}  // namespace

CaptureId capture_id(const Device& device, Stream stream) { return capture_of(device, stream).id; }

void GraphWatch::add(const Device& device, Stream stream) {
  constexpr std::string_view action = "tie a plan to a graph";
  const Capture capture = capture_of(device, stream);
  if (capture.graph == nullptr || capture.id == latest_) return;
  const cuda::Driver& driver = cuda::as_gpu(device).driver();
  const cuda::ContextScope scope = cuda::as_gpu(device).enter();
  auto token = std::make_unique<Token>(token_);
  CUuserObject_st* object = nullptr;
  driver.check(driver.cuUserObjectCreate(&object, token.get(), drop_token, 1, cuda::no_destructor_sync),
               action);
  [[maybe_unused]] const Token* const owned_by_the_object = token.release();
  const cuda::Result result = driver.cuGraphRetainUserObject(capture.graph, object, 1, cuda::move_reference);
  if (result != 0) driver.cuUserObjectRelease(object, 1);
  driver.check(result, action);
  latest_ = capture.id;
}

}  // namespace faltung
