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

/// A rename would replace a link, where users expect the file that it points to to change.
std::filesystem::path behind_link(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path target = is_symlink(path, error) ? canonical(path, error) : path;
  return error ? path : target;
}

}  // namespace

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
