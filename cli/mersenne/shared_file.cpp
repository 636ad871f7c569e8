#include "mersenne/shared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "core/fail.hpp"
#include "mersenne/stop.hpp"
#include "ops/mersenne/prove/durable_file.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds lock_poll{50};
constexpr int polls_before_notice = 40;

/// Our locks are read-only from their creation on, and those of other programs are not. One of ours that is
/// found by the holder of the folder's lock was left by a crash.
bool is_left_by_us(const fs::path& lock) {
  std::error_code error;
  const fs::file_status found = status(lock, error);
  return is_regular_file(found) && (found.permissions() & fs::perms::owner_write) == fs::perms::none;
}

}  // namespace

SharedFileLock::SharedFileLock(const fs::path& file, Monitor& monitor) : lock_(file.string() + ".lck") {
  for (std::int64_t polls = 0;; ++polls) {
    const int descriptor = open(lock_.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    if (descriptor >= 0) {
      close(descriptor);
      return;
    }
    if (errno != EEXIST) mersenne::fail_to_write(lock_, errno);
    if (is_left_by_us(lock_)) return;
    if (is_asked_to_stop()) fail(ErrorKind::cancelled, "stopped while waiting for {}", lock_.string());
    if (polls == polls_before_notice) {
      monitor.notice(fmt::format(
          "{}: waiting for the program that made this lock; delete it if none is running", lock_.string()));
    }
    std::this_thread::sleep_for(lock_poll);
  }
}

SharedFileLock::~SharedFileLock() { unlink(lock_.c_str()); }

std::string read_whole(const fs::path& file, std::int64_t most) {
  std::error_code error;
  if (!is_regular_file(file, error)) return {};
  std::string text = mersenne::read_start(file, most + 1);
  if (std::ssize(text) > most) reject("{}: is too large; expected {} MiB at most", file.string(), most >> 20);
  return text;
}

}  // namespace faltung::cli
