// What the module shares with the rest of the process: the GIL, signals, forks and the number of threads.

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <utility>

#include "bindings.hpp"
#include "call.hpp"
#include "core/fail.hpp"
#include "runtime/cpu/interruption.hpp"
#include "runtime/registry.hpp"

namespace faltung::python {
namespace {

/// Guarded by the GIL, which `os.fork` holds too.
struct Process {
  int calls_in_progress = 0;
  bool has_called = false;
  bool has_stale_threads = false;
  bool has_stale_drivers = false;
  bool has_stale_locks = false;
};

Process& process() {
  static Process state;
  return state;
}

/// Once the interpreter is shutting down, this ends a daemon thread by unwinding its stack, which C++ code
/// does not survive. Such a thread stays here instead, until the process ends.
[[gnu::noinline]] void take_gil(PyThreadState* thread) {
  const auto park = [](PyThreadState*) {
    for (;;) pause();
  };
  std::unique_ptr<PyThreadState, decltype(park)> unless_taken(thread, park);
  PyEval_RestoreThread(thread);
  static_cast<void>(unless_taken.release());  // NOLINT(bugprone-unused-return-value)
}

/// A stretch of work without the GIL.
class Call {
 public:
  Call() : outer_(std::exchange(innermost(), this)) {
    process().has_called = true;
    ++process().calls_in_progress;
    thread_ = PyEval_SaveThread();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    take_gil(thread_);
    --process().calls_in_progress;
    innermost() = outer_;
  }

  /// Calls nest where a callback or a signal handler uses faltung.
  static Call*& innermost() {
    thread_local Call* call = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
    return call;
  }

  void with_gil(const std::function<void()>& work) {
    take_gil(thread_);
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      work();
    } catch (const std::exception&) {
      PyEval_SaveThread();
      throw;
    }
    PyEval_SaveThread();
  }

  /// Taking the GIL may mean waiting for another thread, so it is done rarely.
  void handle_signals() {
    if (Clock::now() < due_) return;
    with_gil([] {});
    due_ = Clock::now() + period;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds period{100};

  Call* outer_;
  PyThreadState* thread_;
  Clock::time_point due_ = Clock::now() + period;
};

/// The child has none of the parent's other threads, and so cannot use what they might have locked.
void note_fork(bool may_have_foreign_drivers) {
  Process& state = process();
  state.has_stale_locks |= state.calls_in_progress > 0;
  state.has_stale_drivers |= may_have_foreign_drivers || has_loaded_a_back_end();
  state.has_stale_threads |= state.has_called;
  if (state.has_stale_threads) set_num_threads(1);
}

void limit_threads(int count) { set_num_threads(process().has_stale_threads && count >= 0 ? 1 : count); }

void require_sound_locks() {
  if (process().has_stale_locks) {
    fail(ErrorKind::device,
         "this process was forked while another thread was inside faltung; start it with the method 'spawn'");
  }
}

}  // namespace

void call_library(const std::function<void()>& work) {
  require_sound_locks();
  Call call;
  const Interruption interruption([&call] { call.handle_signals(); });
  work();
}

void call_library_back_and_forth(const std::function<void(const WithGil&)>& work) {
  require_sound_locks();
  Call call;
  work([&call](const std::function<void()>& python) { call.with_gil(python); });
}

void with_gil(const std::function<void()>& python) { Call::innermost()->with_gil(python); }

void without_gil(const std::function<void()>& work) {
  const Call call;
  work();
}

bool has_stale_drivers() { return process().has_stale_drivers; }

void bind_process(nb::module_& module) {
  module.def("note_fork", note_fork);
  module.def("has_stale_drivers", has_stale_drivers);
  module.def("set_num_threads", limit_threads);
  module.def("num_threads", num_threads);
  // `os.environ` takes as long to miss a name as a small convolution takes to run.
  module.def("device_setting", [] {
    const char* const setting = std::getenv("FALTUNG_DEVICE");  // NOLINT(concurrency-mt-unsafe)
    return nb::bytes(setting == nullptr ? "" : setting);
  });
}

}  // namespace faltung::python
