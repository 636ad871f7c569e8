#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "runtime/accelerator.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::deconvolution {

/// Follows one run, in iterations on a window. It keeps a device's queue short enough to be interrupted.
class Progress {
 public:
  Progress(const std::function<bool(double)>& callback, const Device& device, double iteration_seconds,
           Stream stream);

  /// The share that is done grows evenly over so many more iterations.
  void expect(double iterations) { left_ = iterations; }
  /// One has been queued.
  void advance();
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  void wait();
  void report_if_due();
  void report();

  const std::function<bool(double)>& callback_;
  const Device& device_;
  Stream stream_;
  double done_ = 0;
  double left_ = 1;
  double queued_ = 0;
  double longest_queue_;
  Clock::time_point waited_ = Clock::now();
  Clock::time_point reported_ = Clock::now();
  std::optional<Interruption> interruption_;
};

}  // namespace faltung::deconvolution
