#pragma once

#include "runtime/cuda/cuda_device.hpp"

namespace faltung::cuda {

class EventFence final : public Fence {
 public:
  explicit EventFence(const Gpu& gpu) : gpu_(gpu) {
    const ContextScope scope = gpu_.enter();
    gpu_.driver().check(gpu_.driver().cuEventCreate(&event_, event_without_timing), "create an event");
  }
  EventFence(const EventFence&) = delete;
  EventFence& operator=(const EventFence&) = delete;
  ~EventFence() override { gpu_.driver().cuEventDestroy(event_); }

  void place_on(Stream stream) override {
    const ContextScope scope = gpu_.enter();  // The default streams are those of the current context.
    gpu_.driver().check(gpu_.driver().cuEventRecord(event_, static_cast<CUstream_st*>(stream.handle)),
                        "order the runs of a plan");
  }

  void hold_back(Stream stream) const override {
    const ContextScope scope = gpu_.enter();
    gpu_.driver().check(gpu_.driver().cuStreamWaitEvent(static_cast<CUstream_st*>(stream.handle), event_, 0),
                        "order the runs of a plan");
  }

  [[nodiscard]] bool is_passed() const override {
    const RelaxedCapture relaxed(gpu_.driver());
    return gpu_.driver().cuEventQuery(event_) != not_ready;
  }

 private:
  const Gpu& gpu_;
  CUevent_st* event_ = nullptr;
};

}  // namespace faltung::cuda
