#include "ops/mersenne/prove/durable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <tuple>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;
namespace {

// These return 0, or the cause of the failure.

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(written);
    if (written < 0 && errno != EINTR) return errno;
  }
  return 0;
}

/// Some file systems cannot sync, above all a folder.
int sync_if_possible(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno; }

int write_and_sync(const fs::path& file, std::string_view contents) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  int cause = write_all(descriptor, contents);
  if (cause == 0) cause = sync_if_possible(descriptor);
  close(descriptor);
  return cause;
}

int append_and_sync(const fs::path& file, std::string_view text) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  const off_t length = lseek(descriptor, 0, SEEK_END);
  int cause = write_all(descriptor, text);
  if (cause == 0 && fsync(descriptor) != 0) cause = errno;
  if (cause != 0) std::ignore = ftruncate(descriptor, length);
  close(descriptor);
  return cause;
}

int sync_path(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int cause = sync_if_possible(descriptor);
  close(descriptor);
  return cause;
}

/// The file is synced once more, for the count of its links.
void commit_durably(AtomicFile& file) {
  file.commit();
  if (const int cause = sync_path(file.destination())) fail_to_write(file.destination(), cause);
  sync_folder_of(file.destination());
}

}  // namespace

void fail_to_write(const fs::path& file, int cause) {
  fail(ErrorKind::io, "{}: cannot write: {}", file.string(), std::strerror(cause));
}

void write_durably(const fs::path& file, std::string_view contents, const fs::path& previous) {
  AtomicFile newer(file);
  if (const int cause = write_and_sync(newer.temporary_path(), contents)) fail_to_write(file, cause);
  std::error_code ignored;
  if (const auto older = status(file, ignored); !previous.empty() && is_regular_file(older)) {
    permissions(newer.temporary_path(), older.permissions(), ignored);
    if (std::rename(newer.destination().c_str(), previous.c_str()) != 0) fail_to_write(file, errno);
  }
  commit_durably(newer);
}

void append_durably(const fs::path& file, std::string_view text) {
  if (const int cause = append_and_sync(file, text)) fail_to_write(file, cause);
  sync_folder_of(file);
}

bool replace_if_unchanged(const fs::path& file, std::string_view before, std::string_view after) {
  AtomicFile newer(file);
  if (const int cause = write_and_sync(newer.temporary_path(), after)) fail_to_write(file, cause);
  if (read_start(file, std::ssize(before) + 1) != before) return false;
  commit_durably(newer);
  return true;
}

void sync_folder_of(const fs::path& file) {
  if (const int cause = sync_path(absolute(file).parent_path())) fail_to_write(file, cause);
}

std::string read_start(const fs::path& file, std::int64_t most) {
  std::error_code error;
  const std::uintmax_t size = file_size(file, error);
  if (error) reject("{}: cannot read: {}", file.string(), error.message());
  std::ifstream stream(file, std::ios::binary);
  if (!stream) reject("{}: cannot read: {}", file.string(), std::strerror(errno));
  std::string bytes(std::min<std::uintmax_t>(size, most), '\0');
  if (!stream.read(bytes.data(), std::ssize(bytes)))
    fail(ErrorKind::io, "{}: cannot read: {}", file.string(), std::strerror(errno));
  return bytes;
}

}  // namespace faltung::mersenne
