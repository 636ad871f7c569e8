#include "ops/deconvolve/progress.hpp"

#include <algorithm>

namespace faltung::deconvolution {
namespace {

constexpr std::chrono::duration<double> interval{0.1};

}  // namespace

Progress::Progress(const std::function<bool(double)>& callback, const Device& device,
                   double iteration_seconds, Stream stream)
    : callback_(callback),
      device_(device),
      stream_(stream),
      // The estimate may be far off, so the first wait comes early.
      longest_queue_(std::min(interval.count() / iteration_seconds, 4.0)) {
  if (!callback_) return;
  report();
  interruption_.emplace([this] { report_if_due(); });
}

void Progress::advance() {
  left_ = std::max(left_ - 1, 1.0);
  done_ += (1 - done_) / (left_ + 1);
  if (device_.memory != Memory::host) {
    if (++queued_ < longest_queue_) return;
    wait();
  }
  Interruption::poll();
}

void Progress::wait() {
  as_accelerator(device_).synchronize(stream_);
  const Clock::time_point now = Clock::now();
  longest_queue_ = queued_ * std::min(interval / (now - waited_), 4.0);
  queued_ = 0;
  waited_ = now;
}

void Progress::finish() {
  done_ = 1;
  if (callback_) report();
}

void Progress::report_if_due() {
  if (Clock::now() - reported_ >= interval / 2) report();
}

void Progress::report() {
  reported_ = Clock::now();
  const Interruption postponed([] {});  // The callback may use the library itself.
  if (!callback_(done_)) fail(ErrorKind::cancelled, "the deconvolution was cancelled");
}

}  // namespace faltung::deconvolution
