// What the module shares with the rest of the process: the GIL, signals, forks and the number of threads.

#include <chrono>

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

class CountedCall {
 public:
  CountedCall() {
    process().has_called = true;
    ++process().calls_in_progress;
  }
  CountedCall(const CountedCall&) = delete;
  CountedCall& operator=(const CountedCall&) = delete;
  ~CountedCall() { --process().calls_in_progress; }
};

/// Taking the GIL may mean waiting for another thread, so it is done rarely.
class SignalCheck {
 public:
  void operator()() {
    if (Clock::now() < due_) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    due_ = Clock::now() + period;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds period{100};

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

}  // namespace

void call_library(const std::function<void()>& work) {
  if (process().has_stale_locks) {
    fail(ErrorKind::device,
         "this process was forked while another thread was inside faltung; start it with the method 'spawn'");
  }
  const Interruption interruption(SignalCheck{});
  without_gil(work);
}

void without_gil(const std::function<void()>& work) {
  const CountedCall counted;
  const nb::gil_scoped_release released;
  work();
}

bool has_stale_drivers() { return process().has_stale_drivers; }

void bind_process(nb::module_& module) {
  module.def("note_fork", note_fork);
  module.def("has_stale_drivers", has_stale_drivers);
  module.def("set_num_threads", limit_threads);
  module.def("num_threads", num_threads);
}

}  // namespace faltung::python
