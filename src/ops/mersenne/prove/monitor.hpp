#pragma once

#include <fmt/core.h>

#include <chrono>
#include <exception>

#include "faltung/mersenne.hpp"

namespace faltung::mersenne {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  void restart() { start_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Unwinds a test whose progress callback returned false or threw. On the way the state is saved. It is no
/// `Error`, which the planner would take for a candidate's failure.
struct Stopped {
  std::exception_ptr cause;
};

/// Calls `work`, and lets the cause of a stop out.
auto until_stopped(const auto& work) {
  try {
    return work();
  } catch (const Stopped& stopped) {
    std::rethrow_exception(stopped.cause);
  }
}

/// Tells the caller how a test is going.
class Monitor {
 public:
  explicit Monitor(const Options& options) : options_(options) {}

  [[nodiscard]] Progress& progress() { return progress_; }
  [[nodiscard]] bool is_watched() const { return static_cast<bool>(options_.on_progress); }

  void begin(Stage stage, std::int64_t iteration, std::int64_t total);
  /// Leaves the time so far out of the speed.
  void restart_clock();
  /// Throws `Stopped` if the caller asks.
  void report();

  template <class... Args>
  void notice(fmt::format_string<Args...> message, Args&&... args) const {
    if (options_.on_notice) options_.on_notice(fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  struct Mark {
    std::int64_t iteration = 0;
    Stopwatch since = {};
  };

  const Options& options_;
  Progress progress_;
  /// The speed is that since the older one.
  Mark older_;
  Mark newer_;
};

}  // namespace faltung::mersenne
