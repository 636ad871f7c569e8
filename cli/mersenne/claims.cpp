#include "mersenne/claims.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/fail.hpp"
#include "mersenne/stop.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

std::int64_t byte_for(std::string_view name) {
  constexpr std::size_t digits = 15;  // Sixty bits, well within a file offset.
  return std::stoll(digest(name).substr(0, digits), nullptr, 16);
}

struct flock lock_on(std::int64_t byte) {
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  return range;
}

}  // namespace

Claim::Claim(const fs::path& folder, std::string_view name)
    : file_(folder / "faltung.workers"),
      byte_(byte_for(name)),
      descriptor_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) mersenne::fail_to_write(file_, errno);
}

Claim::~Claim() { close(descriptor_); }

bool Claim::try_take() {
  struct flock range = lock_on(byte_);
  if (fcntl(descriptor_, F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  fail(ErrorKind::io, "{}: cannot lock: {}", file_.string(), std::strerror(errno));
}

bool Claim::is_free() const {
  struct flock range = lock_on(byte_);
  return fcntl(descriptor_, F_OFD_GETLK, &range) == 0 && range.l_type == F_UNLCK;
}

Turn::Turn(const fs::path& folder, TerminalLog& terminal) : claim_(folder, "turn") {
  wait_until([this] { return claim_.try_take(); },
             [&] {
               terminal.notice(fmt::format(
                   "{}: waiting for another worker, which is using the folder's files", folder.string()));
             });
}

}  // namespace faltung::cli
