#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>

#include "core/fail.hpp"
#include "core/thread_start.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung {
namespace {

constexpr int most_threads = 4096;

/// The library's one process-wide setting.
std::atomic<int>& requested_threads() {
  static std::atomic<int> count = 0;
  return count;
}

int threads_from_environment() {
  const char* variable = std::getenv("FALTUNG_NUM_THREADS");
  if (variable == nullptr || *variable == '\0') return 0;
  const std::string_view text = variable;
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count < 0 || count > most_threads) {
    reject("FALTUNG_NUM_THREADS is '{}'; set it to a number from 1 to {}, or 0 for one thread a core", text,
           most_threads);
  }
  return count;
}

}  // namespace

void set_num_threads(int count) {
  if (count < 0 || count > most_threads) {
    reject("cannot use {} threads; ask for 1 to {}, or 0 for the default", count, most_threads);
  }
  requested_threads() = count;
}

int num_threads() {
  if (const int count = requested_threads(); count > 0) return count;
  if (const int count = threads_from_environment(); count > 0) return count;
  return cpu_device().info.compute_units;
}

void parallel_for(std::int64_t count, int workers, const std::function<void(std::int64_t, int)>& work) {
  if (count <= 1 || workers <= 1) {
    for (std::int64_t index = 0; index < count; ++index) {
      Interruption::poll();
      work(index, 0);
    }
    return;
  }
  // Workers draw indices as they go, so a core that is slow or busy holds nobody up.
  std::atomic<std::int64_t> next = 0;
  std::exception_ptr first_error;
  std::atomic_flag has_failed;
  const auto drain = [&](int worker) {
    try {
      for (std::int64_t index = next++; index < count; index = next++) {
        Interruption::poll();
        work(index, worker);
      }
    } catch (...) {
      next = count;
      if (!has_failed.test_and_set()) first_error = std::current_exception();
    }
  };
  try {
    tbb::parallel_for(0, static_cast<int>(std::min<std::int64_t>(workers, count)), drain,
                      tbb::simple_partitioner{});
  } catch (const std::runtime_error&) {  // TBB's own, since `drain` lets none out.
    fail_to_start_thread();
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace faltung
