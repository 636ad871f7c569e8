#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/fail.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::python {

/// A plan's lock. Waiting for it answers Ctrl-C, and a signal handler cannot wait for the run it interrupted.
class Turn {
 public:
  void lock() {
    if (holder_ == std::this_thread::get_id())
      fail(ErrorKind::device,
           "a callback or a signal handler used the plan whose run it interrupted; use another plan");
    while (!mutex_.try_lock_for(patience)) Interruption::poll();
    holder_ = std::this_thread::get_id();
  }

  void unlock() {
    holder_ = std::thread::id();
    mutex_.unlock();
  }

 private:
  static constexpr std::chrono::milliseconds patience{100};

  std::timed_mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

}  // namespace faltung::python
