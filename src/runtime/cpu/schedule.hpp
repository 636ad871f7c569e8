#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung {

/// Equal jobs spread over threads.
class Schedule {
 public:
  /// `seconds` is what all the jobs would take one thread.
  Schedule(std::int64_t jobs, double seconds) : jobs_(jobs), seconds_(seconds) {
    const double worthwhile = std::min(seconds / shortest_share, static_cast<double>(jobs));
    workers_ = static_cast<int>(std::clamp<double>(worthwhile, 1, num_threads()));
    const auto tasks =
        std::max(tasks_per_worker * workers_, static_cast<std::int64_t>(seconds / longest_task));
    jobs_per_task_ = std::max<std::int64_t>(jobs / tasks, 1);
  }

  [[nodiscard]] int workers() const { return workers_; }

  /// The time until the last worker is done, if `cores` can run at once.
  [[nodiscard]] double elapsed_seconds(int cores) const {
    const auto rounds = static_cast<double>(ceil_div(jobs_, std::min(workers_, cores)));
    return seconds_ * rounds / static_cast<double>(jobs_);
  }

  /// Calls `work(job, worker)` for each job.
  template <class Work>
  void run(const Work& work) const {
    parallel_for(ceil_div(jobs_, jobs_per_task_), workers_, [this, &work](std::int64_t task, int worker) {
      const std::int64_t end = std::min(jobs_, (task + 1) * jobs_per_task_);
      for (std::int64_t job = task * jobs_per_task_; job < end; ++job) work(job, worker);
    });
  }

 private:
  static constexpr double shortest_share = 40e-6;  ///< Waking a thread for less does not pay.
  static constexpr double longest_task = 20e-3;    ///< An interruption is noticed between tasks.
  static constexpr std::int64_t tasks_per_worker = 16;

  std::int64_t jobs_;
  double seconds_;
  int workers_;
  std::int64_t jobs_per_task_;
};

}  // namespace faltung
