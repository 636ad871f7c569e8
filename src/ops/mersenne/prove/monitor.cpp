#include "ops/mersenne/prove/monitor.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"

namespace faltung::mersenne {

void Monitor::begin(Stage stage, std::int64_t iteration, std::int64_t total) {
  progress_.stage = stage;
  progress_.iteration = iteration;
  progress_.total = total;
  progress_.microseconds_per_iteration = 0;
  progress_.seconds_left = 0;
  restart_clock();
}

void Monitor::restart_clock() { older_ = newer_ = {progress_.iteration}; }

void Monitor::report() {
  constexpr double window_seconds = 30;
  if (!is_watched()) return;
  if (const std::int64_t done = progress_.iteration - older_.iteration; done > 0) {
    const double seconds = older_.since.seconds() / static_cast<double>(done);
    progress_.microseconds_per_iteration = 1e6 * seconds;
    progress_.seconds_left = seconds * static_cast<double>(progress_.total - progress_.iteration);
  }
  if (newer_.since.seconds() > window_seconds) older_ = std::exchange(newer_, {progress_.iteration});
  try {
    if (options_.on_progress(progress_)) return;
    fail(ErrorKind::cancelled, "stopped at {} {} of {}",
         progress_.stage == Stage::testing ? "iteration" : "closing step", progress_.iteration,
         progress_.total);
  } catch (const std::exception&) {
    throw Stopped{std::current_exception()};
  }
}

}  // namespace faltung::mersenne
