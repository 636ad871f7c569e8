#pragma once

/// The work file and the results file, which people and other programs change while a test runs.

#include <filesystem>
#include <string>

#include "mersenne/terminal_log.hpp"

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

}  // namespace faltung::cli
