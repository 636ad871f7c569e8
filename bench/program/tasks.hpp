#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

#include "core/thread_start.hpp"

namespace faltung::bench {

/// Plain threads, since what is not timed should use every core whatever `--threads` says.
template <class Task>
void on_every_core(std::int64_t count, const Task& task) {
  std::atomic<std::int64_t> next = 0;
  std::vector<std::future<void>> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (auto& worker : workers) {
    worker = on_new_thread([&] {
      for (std::int64_t index = next++; index < count; index = next++) task(index);
    });
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace faltung::bench
