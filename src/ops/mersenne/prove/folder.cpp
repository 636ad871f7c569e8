#include "ops/mersenne/prove/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/fail.hpp"
#include "ops/mersenne/prove/durable_file.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;

FolderLock::FolderLock(const fs::path& folder, Sharing sharing) {
  std::error_code error;
  create_directories(folder, error);
  if (error) reject("{}: cannot be used as a folder: {}", folder.string(), error.message());
  const fs::path file = folder / "faltung.lock";
  descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write(file, errno);
  if (flock(descriptor_, (sharing == Sharing::none ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0) return;
  const int cause = errno;
  close(descriptor_);
  if (cause == EWOULDBLOCK)
    reject("{}: another test is running in this folder; stop it, or use another folder", folder.string());
  fail(ErrorKind::io, "{}: cannot lock: {}", file.string(), std::strerror(cause));
}

FolderLock::~FolderLock() { close(descriptor_); }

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

fs::path residue_file(const fs::path& folder, std::int64_t exponent, std::int64_t iteration) {
  return residue_folder(folder, exponent) / fmt::format("{}.residue", iteration);
}

void discard(const fs::path& folder, Test test, std::int64_t exponent) {
  const fs::path checkpoint = checkpoint_file(folder, test, exponent);
  std::error_code ignored;
  if (test == Test::prp) remove_all(residue_folder(folder, exponent), ignored);
  remove(previous_of(checkpoint), ignored);
  remove(checkpoint, ignored);
}

}  // namespace faltung::mersenne
