#include "mersenne/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/fail.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_to_write(const fs::path& file, int cause) {
  fail(ErrorKind::io, "{}: cannot write: {}", file.string(), std::strerror(cause));
}

/// Always the same name, so that what a crash leaves behind is overwritten.
fs::path part_of(const fs::path& file) {
  return file.parent_path() / ("." + file.filename().string() + ".part");
}

/// 0, or the cause of the failure.
int write_and_sync(const fs::path& path, int flags, std::string_view contents) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  int cause = 0;
  while (!contents.empty() && cause == 0) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written >= 0) contents.remove_prefix(written);
    if (written < 0 && errno != EINTR) cause = errno;
  }
  // Some file systems cannot sync a folder.
  if (cause == 0 && fsync(descriptor) != 0 && errno != EINVAL) cause = errno;
  close(descriptor);
  return cause;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) reject("{}: cannot be used as a folder: {}", folder.string(), error.message());
  const fs::path file = folder / "faltung.lock";
  descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write(file, errno);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  const int cause = errno;
  close(descriptor_);
  if (cause == EWOULDBLOCK)
    reject("{}: another test is running in this folder; stop it, or use another folder", folder.string());
  fail(ErrorKind::io, "{}: cannot lock: {}", file.string(), std::strerror(cause));
}

FolderLock::~FolderLock() { close(descriptor_); }

void write_durably(const fs::path& file, std::string_view contents, const fs::path& previous) {
  // A rename would replace a link, where users expect the file that it points to to change.
  std::error_code ignored;
  const fs::path behind_links = canonical(file, ignored);
  const fs::path target = behind_links.empty() ? absolute(file) : behind_links;
  const fs::path part = part_of(target);
  int cause = write_and_sync(part, O_WRONLY | O_CREAT | O_TRUNC, contents);
  if (const auto older = status(target, ignored); cause == 0 && is_regular_file(older)) {
    permissions(part, older.permissions(), ignored);
    if (!previous.empty() && std::rename(target.c_str(), previous.c_str()) != 0) cause = errno;
  }
  if (cause == 0 && std::rename(part.c_str(), target.c_str()) != 0) cause = errno;
  if (cause == 0) cause = write_and_sync(target.parent_path(), O_RDONLY, {});
  if (cause == 0) return;
  remove(part, ignored);
  fail_to_write(file, cause);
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

fs::path unused_name(const fs::path& wanted) {
  std::error_code ignored;
  fs::path name = wanted;
  for (int copy = 2; exists(name, ignored); ++copy) name = fmt::format("{}-{}", wanted.string(), copy);
  return name;
}

fs::path checkpoint_file(const fs::path& folder, Test test, std::int64_t exponent) {
  constexpr std::array kinds{"ll", "prp", "cert"};
  return folder / fmt::format("M{}-{}.checkpoint", exponent, kinds.at(static_cast<std::size_t>(test)));
}

fs::path previous_of(fs::path checkpoint) { return checkpoint.replace_extension("previous"); }

fs::path residue_folder(const fs::path& folder, std::int64_t exponent) {
  return folder / fmt::format("M{}-residues", exponent);
}

void discard(const fs::path& folder, Test test, std::int64_t exponent) {
  const fs::path checkpoint = checkpoint_file(folder, test, exponent);
  std::error_code ignored;
  if (test == Test::prp) remove_all(residue_folder(folder, exponent), ignored);
  remove(part_of(checkpoint), ignored);
  remove(previous_of(checkpoint), ignored);
  remove(checkpoint, ignored);
}

}  // namespace faltung::mersenne
