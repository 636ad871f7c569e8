#include "core/part_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <mutex>
#include <random>
#include <set>
#include <string>

namespace faltung {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view prefix = ".faltung-";
constexpr std::string_view suffix = ".part";

/// A signal handler can reach nothing but static storage. Whoever takes a name out of its slot owns it.
/// Files beyond these are left to a later run.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
std::array<std::atomic<const std::string*>, 64> own_names;

std::size_t remember(const fs::path& path) {
  auto name = std::make_unique<const std::string>(path.native());
  for (std::size_t slot = 0; slot < own_names.size(); ++slot) {
    const std::string* vacant = nullptr;
    if (!own_names[slot].compare_exchange_strong(vacant, name.get())) continue;
    std::ignore = name.release();
    return slot;
  }
  return own_names.size();
}

std::string prefix_of_this_host() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}{:016x}-", prefix, std::hash<std::string_view>()(host.data()));
}

/// Locks one byte far beyond any data, since on SMB a lock also bars the owner's other descriptors.
bool lock(int descriptor, int command, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_start = off_t{1} << 62;
  range.l_len = 1;
  return fcntl(descriptor, command, &range) == 0;
}

/// Some mounts have no locks, or none that other hosts see. There only its age shows that a file is
/// abandoned.
void remove_if_abandoned(const fs::path& file, bool is_of_this_host) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  const bool is_free = lock(descriptor, F_OFD_SETLK, F_RDLCK);
  const bool is_in_use = !is_free && (errno == EAGAIN || errno == EACCES);
  std::error_code error;
  const bool is_old = last_write_time(file, error) < fs::file_time_type::clock::now() - std::chrono::days(1);
  if (!is_in_use && !error && (is_old || (is_free && is_of_this_host))) unlink(file.c_str());
  close(descriptor);
}

/// Listing the folder anew for each of its many outputs would take quadratic time.
bool is_first_visit(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> visited;
  const std::lock_guard guard(mutex);
  return visited.insert(folder).second;
}

void remove_abandoned_files(const fs::path& folder) {
  const std::string own_prefix = prefix_of_this_host();
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix))
      remove_if_abandoned(entry->path(), name.starts_with(own_prefix));
  }
}

fs::path new_name() {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}{}", prefix_of_this_host(), random(), random(), suffix);
}

}  // namespace

PartName::PartName(const fs::path& folder) : path_(folder / new_name()), slot_(own_names.size()) {
  if (is_first_visit(folder)) remove_abandoned_files(folder);
  slot_ = remember(path_);
}

PartName::~PartName() {
  unlink(path_.c_str());
  if (slot_ < own_names.size()) std::default_delete<const std::string>()(own_names[slot_].exchange(nullptr));
}

void mark_as_in_use(int descriptor) { lock(descriptor, F_OFD_SETLKW, F_WRLCK); }

void remove_own_part_files() noexcept {
  for (auto& slot : own_names) {
    if (const std::string* name = slot.exchange(nullptr)) unlink(name->c_str());
  }
}

}  // namespace faltung
