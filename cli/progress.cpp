#include "progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

namespace faltung::cli {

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
    std::fprintf(stderr, "\r%3d%% done, %.0f s left\033[K", static_cast<int>(100 * done), left.count());
    next_update_ = now + 200ms;
    is_visible_ = true;
  }
}

void ProgressLine::erase() {
  if (std::exchange(is_visible_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace faltung::cli
