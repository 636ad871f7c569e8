#include "core/atomic_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "core/fail.hpp"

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
  std::random_device random;
  temporary_ = destination_.parent_path() / fmt::format(".faltung-{:08x}{:08x}.part", random(), random());
  if (!std::ofstream(temporary_)) fail_to_write(destination_, std::strerror(errno));
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  std::error_code error;
  const auto older = status(destination_, error);
  if (is_regular_file(older)) permissions(temporary_, older.permissions(), error);
  std::filesystem::rename(temporary_, destination_, error);
  if (error) fail_to_write(destination_, error.message());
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
