#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "core/fail.hpp"
#include "core/part_files.hpp"

namespace faltung {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
  fail(ErrorKind::io, "{}: cannot write: {}", path.string(), cause);
}

/// Such as /dev/stdout. Replacing the file behind one would lose what the shell meant to append to.
bool is_open_descriptor(const std::filesystem::path& link) {
  std::error_code ignored;
  return canonical(absolute(link).parent_path(), ignored).native().starts_with("/proc/");
}

/// A rename would replace a link, where users expect the file that it points to to change or appear.
std::filesystem::path behind_link(const std::filesystem::path& path) {
  constexpr int most_links = 40;  // As in Linux.
  std::filesystem::path target = path;
  std::error_code ignored;
  for (int links = 0; is_symlink(target, ignored); ++links) {
    if (links == most_links) fail_to_write(path, std::strerror(ELOOP));
    if (is_open_descriptor(target)) reject("{}: is an open stream and not a file", path.string());
    target = target.parent_path() / read_symlink(target, ignored);
  }
  return target;
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace

const std::filesystem::path& checked_destination(const std::filesystem::path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status)) reject("{}: exists and is not a file", path.string());
  if (path.has_parent_path() && !is_directory(path.parent_path(), ignored)) {
    reject("{}: the folder {} does not exist", path.string(), path.parent_path().string());
  }
  return path;
}

AtomicFile::AtomicFile(const std::filesystem::path& destination) : destination_(behind_link(destination)) {
  if (!create_unnamed()) create_named();
}

AtomicFile::~AtomicFile() { close_descriptor(); }

bool AtomicFile::create_unnamed() {
  descriptor_ = open(folder_of(destination_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return false;
  temporary_ = fmt::format("/proc/self/fd/{}", descriptor_);
  return access(temporary_.c_str(), F_OK) == 0;
}

void AtomicFile::create_named() {
  // Until it is marked, another process may take it for abandoned.
  do {
    close_descriptor();
    part_ = std::make_unique<PartName>(folder_of(destination_));
    temporary_ = part_->path();
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail_to_write(destination_, std::strerror(errno));
    mark_as_in_use(descriptor_);
  } while (access(temporary_.c_str(), F_OK) != 0 && errno == ENOENT);
}

bool AtomicFile::link_as(const std::filesystem::path& name) const {
  return linkat(AT_FDCWD, temporary_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void AtomicFile::close_descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = -1;
}

void AtomicFile::commit() {
  std::error_code ignored;
  const auto older = status(destination_, ignored);
  if (is_regular_file(older)) permissions(temporary_, older.permissions(), ignored);
  if (!part_) {
    if (link_as(destination_)) return;
    if (errno != EEXIST) fail_to_write(destination_, std::strerror(errno));
    // A link cannot replace a file, so this one has a hidden name for the time of one system call.
    mark_as_in_use(descriptor_);
    part_ = std::make_unique<PartName>(folder_of(destination_));
    if (!link_as(part_->path())) fail_to_write(destination_, std::strerror(errno));
  }
  const auto take_place = [&] { return std::rename(part_->path().c_str(), destination_.c_str()) == 0; };
  if (take_place()) return;
  if (errno == EBUSY || errno == ETXTBSY || errno == EACCES) {
    close_descriptor();  // Folders shared from Windows may not rename an open file.
    if (take_place()) return;
  }
  fail_to_write(destination_, std::strerror(errno));
}

void write_file_atomically(const std::filesystem::path& destination, std::string_view contents) {
  AtomicFile file(destination);
  std::ofstream stream(file.temporary_path(), std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream) fail_to_write(destination, std::strerror(errno));
  file.commit();
}

}  // namespace faltung
