#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>
#include <thread>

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

/// The workers of one `parallel_for`. Only its caller has an `Interruption` to poll, and the others learn of
/// one as they would of any failure.
class Team {
 public:
  Team(std::int64_t count, const std::function<void(std::int64_t, int)>& work) : count_(count), work_(work) {}

  void join(int worker) {
    if (std::this_thread::get_id() != caller_) {
      const Interruption relay([this] {
        if (has_failed_.test()) throw Abandoned();
      });
      ++busy_helpers_;
      guarded([&] { drain(worker); });
      --busy_helpers_;
      return;
    }
    guarded([&] {
      drain(worker);
      if (Interruption::is_armed()) poll_while_helpers_work();
    });
  }

  void rethrow() const {
    if (first_error_) std::rethrow_exception(first_error_);
  }

 private:
  struct Abandoned : std::exception {};

  /// Workers draw indices as they go, so a core that is slow or busy holds nobody up.
  void drain(int worker) {
    for (std::int64_t index = next_++; index < count_; index = next_++) {
      Interruption::poll();
      work_(index, worker);
    }
  }

  /// Gives up at once inside other work, which a helper might be waiting for.
  void poll_while_helpers_work() const {
    using namespace std::chrono_literals;
    if (depth() > 1) return;
    const auto start = std::chrono::steady_clock::now();
    while (busy_helpers_ > 0) {
      Interruption::poll();
      if (std::chrono::steady_clock::now() - start < 20ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(200us);
      }
    }
  }

  template <class Work>
  void guarded(const Work& work) {
    ++depth();
    try {
      work();
    } catch (...) {
      next_ = count_;
      if (!has_failed_.test_and_set()) first_error_ = std::current_exception();
    }
    --depth();
  }

  /// How many teams this thread is working for, one inside the other.
  static int& depth() {
    thread_local int teams = 0;
    return teams;
  }

  std::int64_t count_;
  const std::function<void(std::int64_t, int)>& work_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<std::int64_t> next_ = 0;
  std::atomic<int> busy_helpers_ = 0;
  std::atomic_flag has_failed_;
  std::exception_ptr first_error_;
};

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
  Team team(count, work);
  try {
    tbb::parallel_for(
        0, static_cast<int>(std::min<std::int64_t>(workers, count)),
        [&team](int worker) { team.join(worker); }, tbb::simple_partitioner{});
  } catch (const std::runtime_error&) {  // TBB's own, since `join` lets none out.
    fail_to_start_thread();
  }
  team.rethrow();
}

}  // namespace faltung
