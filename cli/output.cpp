#include "output.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace faltung::cli {
namespace {

enum class Phase { idle, creating, writing };

/// A signal handler can reach nothing but static storage.
struct Cleanup {
  std::atomic<Phase> phase = Phase::idle;
  std::atomic<int> held_signal = 0;
  std::array<char, PATH_MAX> path{};
};
Cleanup cleanup;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void on_signal(int number) {
  cleanup.held_signal = number;
  const Phase phase = cleanup.phase;
  if (phase == Phase::creating) return;
  if (phase == Phase::writing) unlink(cleanup.path.data());
  // Dying of the signal, not exiting, is what stops a shell's loop around the program.
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void enter(Phase phase) {
  cleanup.phase = phase;
  if (cleanup.held_signal != 0) on_signal(cleanup.held_signal);
}

}  // namespace

Output::SignalGuard::SignalGuard() {
  enter(Phase::creating);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

Output::SignalGuard::~SignalGuard() { enter(Phase::idle); }

Output::Output(const std::filesystem::path& path, const io::ImageHeader& header) : writer_(path, header) {
  cleanup.path.fill('\0');
  writer_.temporary_path().native().copy(cleanup.path.data(), cleanup.path.size() - 1);
  enter(Phase::writing);
}

}  // namespace faltung::cli
