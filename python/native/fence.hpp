#pragma once

#include "faltung/device.hpp"

struct CUevent_st;

namespace faltung::cuda {
class Gpu;
}  // namespace faltung::cuda

namespace faltung::python {

/// Marks the end of a plan's latest run on a CUDA device, so that a run on another stream can follow it
/// without the host waiting. It is not for streams that are being captured into a graph.
class Fence {
 public:
  /// `view` lies on the device.
  explicit Fence(const ConstView& view);
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

  void hold_back(Stream stream) const;
  void place_on(Stream stream);
  [[nodiscard]] bool is_passed() const;

 private:
  const cuda::Gpu& gpu_;
  CUevent_st* event_ = nullptr;
};

/// Refuses if use of the default stream, as in planning, would end a capture. `view` lies on the device.
void require_default_stream(const ConstView& view);

/// Makes later work on the stream `second` follow what is queued on `first`. `view` lies on their device.
/// Does nothing, and returns false, if either is being captured.
bool order_streams(const ConstView& view, Stream first, Stream second);

}  // namespace faltung::python
