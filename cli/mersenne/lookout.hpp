#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "io/worktodo.hpp"

namespace faltung::cli {

/// Watches a work file and its additions for certifications while a test runs. It takes no lock, never waits
/// and never fails, so what it sees is only a reason to read the files properly.
class Lookout {
 public:
  explicit Lookout(std::filesystem::path work_file) : work_file_(std::move(work_file)) {}

  /// The `Cert` lines, which last until the next call. There are none if the last look was under a second
  /// ago, or while another program has locked the files.
  [[nodiscard]] std::vector<io::WorkLine> look();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds period{1};

  std::filesystem::path work_file_;
  Clock::time_point next_look_ = Clock::now() + period;
  /// The work file and its additions as last seen, and the lines within their joined text.
  std::string work_;
  std::string added_;
  std::string joined_;
  std::vector<io::WorkLine> certifications_;
};

}  // namespace faltung::cli
