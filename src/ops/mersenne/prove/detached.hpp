#pragma once

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "core/thread_start.hpp"
#include "ops/mersenne/prove/monitor.hpp"

namespace faltung::mersenne {

/// A minute-long question to GMP, which cannot be interrupted. So its thread owns its data, and nobody has to
/// wait for it.
class DetachedCheck {
 public:
  explicit DetachedCheck(std::packaged_task<bool()> task) : verdict_(task.get_future()) {
    start_thread([&] { return std::thread(std::move(task)); }).detach();
  }

  [[nodiscard]] bool has_ended() const { return ends_within({}); }

  /// Reports progress while it waits. It may be called once.
  [[nodiscard]] bool await_verdict(Monitor& monitor) {
    while (!ends_within(std::chrono::milliseconds(250))) monitor.report();
    return verdict_.get();
  }

 private:
  [[nodiscard]] bool ends_within(std::chrono::milliseconds time) const {
    return verdict_.wait_for(time) == std::future_status::ready;
  }

  std::future<bool> verdict_;
};

}  // namespace faltung::mersenne
