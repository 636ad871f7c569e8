#include "mersenne/shared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/fail.hpp"
#include "mersenne/stop.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/prove/hash.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

fs::path lock_of(const fs::path& file) { return file.string() + ".lck"; }

/// Our locks are read-only from their creation on, and those of other programs are not. One of ours that is
/// found by the worker whose turn it is was left by a crash.
bool is_left_by_us(const fs::path& lock) {
  std::error_code error;
  const fs::file_status found = status(lock, error);
  return is_regular_file(found) && (found.permissions() & fs::perms::owner_write) == fs::perms::none;
}

bool try_lock(const fs::path& lock) {
  const int descriptor = open(lock.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
  if (descriptor >= 0) {
    close(descriptor);
    return true;
  }
  if (errno != EEXIST) mersenne::fail_to_write(lock, errno);
  return is_left_by_us(lock);
}

}  // namespace

SharedFileLock::SharedFileLock(const fs::path& file, TerminalLog& terminal) : lock_(lock_of(file)) {
  wait_until(
      [this] { return try_lock(lock_); },
      [&] {
        terminal.notice(fmt::format(
            "{}: waiting for the program that made this lock; delete it if none is running", lock_.string()));
      });
}

SharedFileLock::~SharedFileLock() { unlink(lock_.c_str()); }

bool is_locked(const fs::path& file) {
  std::error_code ignored;
  return exists(lock_of(file), ignored);
}

std::int64_t size_or_zero(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = file_size(file, error);
  return error ? 0 : static_cast<std::int64_t>(size);
}

std::string read_whole(const fs::path& file, std::int64_t most) {
  std::error_code error;
  if (!is_regular_file(file, error)) return {};
  std::string text = mersenne::read_start(file, most + 1);
  if (std::ssize(text) > most) reject("{}: is too large; expected {} MiB at most", file.string(), most >> 20);
  return text;
}

std::string md5_of(const fs::path& file) {
  try {
    return mersenne::to_hex(mersenne::md5(mersenne::read_start(file, size_or_zero(file))));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace faltung::cli
