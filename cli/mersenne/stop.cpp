#include "mersenne/stop.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <thread>

#include "faltung/error.hpp"

namespace faltung::cli {
namespace {

/// A signal handler can reach nothing but static storage.
std::atomic<int> held_signal = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void hold(int number) { held_signal = number; }

}  // namespace

void run_until_stopped(const std::function<void()>& work) {
  std::signal(SIGINT, hold);
  std::signal(SIGTERM, hold);
  if (std::signal(SIGHUP, hold) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As under nohup.
  std::signal(SIGPIPE, SIG_IGN);  // A reader that has gone is no reason to end days of work.
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::cancelled || !is_asked_to_stop()) throw;
  }
  if (!is_asked_to_stop()) return;
  std::fflush(stdout);
  // Dying of the signal, not exiting, is what stops a shell's loop around the program.
  std::signal(held_signal, SIG_DFL);
  std::raise(held_signal);
}

bool is_asked_to_stop() { return held_signal != 0; }

void wait_until(const std::function<bool()>& attempt, const std::function<void()>& explain) {
  constexpr std::chrono::milliseconds poll{50};
  constexpr int polls_before_explaining = 40;
  for (std::int64_t polls = 0; !attempt(); ++polls) {
    if (is_asked_to_stop()) throw Error(ErrorKind::cancelled, "stopped while waiting for a lock");
    if (polls == polls_before_explaining) explain();
    std::this_thread::sleep_for(poll);
  }
}

}  // namespace faltung::cli
