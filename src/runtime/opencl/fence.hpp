#pragma once

#include "runtime/opencl/opencl_device.hpp"

namespace faltung::opencl {

class EventFence final : public Fence {
 public:
  explicit EventFence(const OpenclDevice& device) : device_(device) {}

  void place_on(Stream stream) override {
    queue_ = device_.queue(stream);
    Sequence* const sequence = SequencedStream::sequence_of(stream);
    event_ = sequence != nullptr ? sequence->event() : marker_on(queue_, {});
    api().clFlush(queue_);  // A wait in another queue does not start this one.
  }

  void hold_back(Stream stream) const override {
    if (is_passed() || device_.queue(stream) == queue_) return;
    device_.enqueue(stream, "order the runs of a plan",
                    [&](cl_command_queue queue, cl_uint count, const cl_event* others, cl_event* done) {
                      std::vector<cl_event> waits(others, others + count);
                      waits.push_back(event_.get());
                      return api().clEnqueueMarkerWithWaitList(queue, count + 1, waits.data(), done);
                    });
  }

  [[nodiscard]] bool is_passed() const override { return !event_ || is_over(event_.get()); }

 private:
  const OpenclDevice& device_;
  cl_command_queue queue_ = nullptr;
  Owned<cl_event> event_;
};

}  // namespace faltung::opencl
