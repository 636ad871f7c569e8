#pragma once

#include "core/fail.hpp"
#include "runtime/capture.hpp"

namespace faltung::convolution {

/// What graphs mean for a plan's taps. A captured launch has some of them in its arguments and refers to
/// others, and a captured `set_kernel` changes the device's copy at every replay, but not before the first.
class CapturedTaps {
 public:
  /// Before new taps are set on a stream with this capture.
  void admit_change(CaptureId capture) {
    if (relying_.is_any_alive()) {
      reject(
          "a graph has captured a run of this plan with its present taps; to change them, capture set_kernel "
          "before the run, or make another plan");
    }
    may_be_replayed_ = may_be_replayed_ || capture.has_value();
  }

  /// After that has succeeded.
  void note_change(CaptureId capture) { set_in_ = capture; }

  /// Before a run. True if the host's taps must be set again, since a replay may have overwritten them.
  [[nodiscard]] bool admit_run(const Device& device, Stream stream, CaptureId capture, bool are_on_host) {
    if (capture && capture == set_in_) return false;
    if (may_be_replayed_ && are_on_host) return true;
    if (set_in_) {
      reject(
          "the plan's taps were set in a graph, which may not have run; call set_kernel again before a run "
          "outside that graph");
    }
    if (capture) relying_.add(device, stream);
    return false;
  }

  /// If so, nothing that was derived from the taps can be trusted.
  [[nodiscard]] bool may_be_replayed() const { return may_be_replayed_; }

 private:
  GraphWatch relying_;  ///< The graphs that have a run, but no `set_kernel` before it.
  CaptureId set_in_;
  bool may_be_replayed_ = false;
};

}  // namespace faltung::convolution
