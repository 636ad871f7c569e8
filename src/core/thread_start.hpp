#pragma once

#include <future>
#include <system_error>
#include <utility>

#include "core/fail.hpp"

namespace faltung {

/// The system gives one code for both causes.
[[noreturn]] inline void fail_to_start_thread() {
  fail(ErrorKind::out_of_memory, "cannot start a thread: out of host memory, or at the limit on threads");
}

/// Returns what `start` returns. It must do nothing but start a thread.
template <class Start>
auto start_thread(Start start) {
  try {
    return start();
  } catch (const std::system_error&) {
    fail_to_start_thread();
  }
}

/// The future waits for the thread as it goes out of scope.
template <class Work>
auto on_new_thread(Work work) {
  return start_thread([&] { return std::async(std::launch::async, std::move(work)); });
}

}  // namespace faltung
