#pragma once

/// Files that people and other programs change while a test runs.

#include <cstdint>
#include <filesystem>
#include <string>

#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

constexpr std::int64_t largest_worktodo = 4 << 20;
constexpr std::int64_t largest_results = 1 << 30;

/// The lock that AutoPrimeNet takes too: whoever creates FILE.lck has FILE until deleting it. The caller
/// has the folder's turn. Waiting ends with an error of kind `cancelled` if the program is asked to stop.
class SharedFileLock {
 public:
  SharedFileLock(const std::filesystem::path& file, TerminalLog& terminal);
  SharedFileLock(const SharedFileLock&) = delete;
  SharedFileLock& operator=(const SharedFileLock&) = delete;
  ~SharedFileLock();

 private:
  std::filesystem::path lock_;
};

[[nodiscard]] bool is_locked(const std::filesystem::path& file);

/// 0 if there is no such regular file.
[[nodiscard]] std::int64_t size_or_zero(const std::filesystem::path& file);

/// Empty if there is no such regular file. A file of more than `most` bytes is refused.
[[nodiscard]] std::string read_whole(const std::filesystem::path& file, std::int64_t most);

/// In lower-case hex, or empty if the file cannot be read, as when an uploader has just taken it away.
[[nodiscard]] std::string md5_of(const std::filesystem::path& file);

}  // namespace faltung::cli
