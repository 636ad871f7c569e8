#pragma once

/// The work file and the results file, which people and other programs change while a test runs.

#include <filesystem>
#include <string>
#include <string_view>

#include "mersenne/monitor.hpp"

namespace faltung::cli {

/// The lock that AutoPrimeNet takes too: whoever creates FILE.lck has FILE until deleting it. The caller
/// holds the folder's lock. Waiting ends with an error of kind `cancelled` if the program is asked to stop.
class SharedFileLock {
 public:
  SharedFileLock(const std::filesystem::path& file, Monitor& monitor);
  SharedFileLock(const SharedFileLock&) = delete;
  SharedFileLock& operator=(const SharedFileLock&) = delete;
  ~SharedFileLock();

 private:
  std::filesystem::path lock_;
};

/// Empty if there is no such regular file. A file of more than `most` bytes is refused.
[[nodiscard]] std::string read_whole(const std::filesystem::path& file, std::int64_t most);

/// Creates the file if need be, and syncs it. After a failure it is as long as it was.
void append_durably(const std::filesystem::path& file, std::string_view text);

/// Puts `after` in the file's place, unless it no longer holds `before`, as when someone ignores the lock.
[[nodiscard]] bool replace_if_unchanged(const std::filesystem::path& file, std::string_view before,
                                        std::string_view after);

/// Makes the names in the file's folder outlast a power cut.
void sync_folder_of(const std::filesystem::path& file);

}  // namespace faltung::cli
