#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

namespace faltung::cli {
namespace {

std::string in_words(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace

void ProgressLine::show(double done) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (done == 0) {
    start_ = now;
    next_update_ = now + 1s;
  } else if (done == 1) {
    erase();
  } else if (now >= next_update_ && isatty(STDERR_FILENO) != 0) {
    const std::chrono::duration<double> left = (now - start_) * (1 - done) / done;
    std::fprintf(stderr, "\r%3d%% done, %s left\033[K", static_cast<int>(100 * done),
                 in_words(left.count()).c_str());
    next_update_ = now + 200ms;
    is_visible_ = true;
  }
}

void ProgressLine::erase() {
  if (std::exchange(is_visible_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace faltung::cli
