#include "mersenne/durable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <tuple>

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
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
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

int sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int cause = sync_if_possible(descriptor);
  close(descriptor);
  return cause;
}

}  // namespace

void fail_to_write(const fs::path& file, int cause) {
  fail(ErrorKind::io, "{}: cannot write: {}", file.string(), std::strerror(cause));
}

fs::path part_of(const fs::path& file) {
  return file.parent_path() / ("." + file.filename().string() + ".part");
}

void write_durably(const fs::path& file, std::string_view contents, const fs::path& previous) {
  // A rename would replace a link, where users expect the file that it points to to change.
  std::error_code ignored;
  const fs::path behind_links = canonical(file, ignored);
  const fs::path target = behind_links.empty() ? absolute(file) : behind_links;
  const fs::path part = part_of(target);
  int cause = write_and_sync(part, contents);
  if (const auto older = status(target, ignored); cause == 0 && is_regular_file(older)) {
    permissions(part, older.permissions(), ignored);
    if (!previous.empty() && std::rename(target.c_str(), previous.c_str()) != 0) cause = errno;
  }
  if (cause == 0 && std::rename(part.c_str(), target.c_str()) != 0) cause = errno;
  if (cause == 0) cause = sync_folder(target.parent_path());
  if (cause == 0) return;
  remove(part, ignored);
  fail_to_write(file, cause);
}

void append_durably(const fs::path& file, std::string_view text) {
  if (const int cause = append_and_sync(file, text)) fail_to_write(file, cause);
  sync_folder_of(file);
}

bool replace_if_unchanged(const fs::path& file, std::string_view before, std::string_view after) {
  // A rename would replace a link, where users expect the file that it points to to change.
  const fs::path target = canonical(file);
  const fs::path part = part_of(target);
  remove(part);
  const int cause = append_and_sync(part, after);
  std::error_code ignored;
  permissions(part, status(target).permissions(), ignored);
  if (cause != 0 || read_start(file, std::ssize(before) + 1) != before) {
    remove(part, ignored);
    if (cause != 0) fail_to_write(file, cause);
    return false;
  }
  if (std::rename(part.c_str(), target.c_str()) != 0) fail_to_write(file, errno);
  sync_folder_of(target);
  return true;
}

void sync_folder_of(const fs::path& file) {
  if (const int cause = sync_folder(absolute(file).parent_path())) fail_to_write(file, cause);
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
