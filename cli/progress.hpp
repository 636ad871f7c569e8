#pragma once

#include <chrono>

namespace faltung::cli {

/// A line on standard error, if that is a terminal, which appears once a run has proved long and is erased
/// at its end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  /// `done` runs from 0, which starts the clock, to 1.
  void show(double done);

  /// Makes room for a message. The next `show` draws the line again.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_;
  Clock::time_point next_update_;
  bool is_visible_ = false;
};

}  // namespace faltung::cli
