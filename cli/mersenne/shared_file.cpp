#include "mersenne/shared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>
#include <tuple>

#include "core/fail.hpp"
#include "mersenne/folder.hpp"
#include "mersenne/stop.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds lock_poll{50};
constexpr int polls_before_notice = 40;

[[noreturn]] void fail_to_write(const fs::path& file, int cause) {
  fail(ErrorKind::io, "{}: cannot write: {}", file.string(), std::strerror(cause));
}

/// Our locks are read-only from their creation on, and those of other programs are not. One of ours that is
/// found by the holder of the folder's lock was left by a crash.
bool is_left_by_us(const fs::path& lock) {
  std::error_code error;
  const fs::file_status found = status(lock, error);
  return is_regular_file(found) && (found.permissions() & fs::perms::owner_write) == fs::perms::none;
}

/// 0, or the cause of the failure.
int append_and_sync(const fs::path& file, std::string_view text) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  const off_t length = lseek(descriptor, 0, SEEK_END);
  int cause = 0;
  while (!text.empty() && cause == 0) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) text.remove_prefix(written);
    if (written < 0 && errno != EINTR) cause = errno;
  }
  if (cause == 0 && fsync(descriptor) != 0) cause = errno;
  if (cause != 0) std::ignore = ftruncate(descriptor, length);
  close(descriptor);
  return cause;
}

}  // namespace

SharedFileLock::SharedFileLock(const fs::path& file, Monitor& monitor) : lock_(file.string() + ".lck") {
  for (std::int64_t polls = 0;; ++polls) {
    const int descriptor = open(lock_.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    if (descriptor >= 0) {
      close(descriptor);
      return;
    }
    if (errno != EEXIST) fail_to_write(lock_, errno);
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

void append_durably(const fs::path& file, std::string_view text) {
  if (const int cause = append_and_sync(file, text)) fail_to_write(file, cause);
  sync_folder_of(file);
}

bool replace_if_unchanged(const fs::path& file, std::string_view before, std::string_view after) {
  // A rename would replace a link, where users expect the file that it points to to change.
  const fs::path target = canonical(file);
  const fs::path part = target.parent_path() / ("." + target.filename().string() + ".part");
  remove(part);
  const int cause = append_and_sync(part, after);
  std::error_code ignored;
  permissions(part, status(target).permissions(), ignored);
  if (cause != 0 || mersenne::read_start(file, std::ssize(before) + 1) != before) {
    remove(part, ignored);
    if (cause != 0) fail_to_write(file, cause);
    return false;
  }
  if (std::rename(part.c_str(), target.c_str()) != 0) fail_to_write(file, errno);
  sync_folder_of(target);
  return true;
}

void sync_folder_of(const fs::path& file) {
  const int descriptor = open(absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(file, errno);
  // Some file systems cannot sync a folder.
  const int cause = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  if (cause != 0) fail_to_write(file, cause);
}

}  // namespace faltung::cli
