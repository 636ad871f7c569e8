#pragma once

/// How the workers in one folder keep out of each other's way.

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

/// The sole right to something in a folder, such as a work file or a test. It is a lock on the byte of
/// faltung.workers that the name hashes to, so it ends with the process and leaves no file of its own.
class Claim {
 public:
  /// Takes nothing yet.
  Claim(const std::filesystem::path& folder, std::string_view name);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  /// False if another worker has it.
  [[nodiscard]] bool try_take();
  /// Only looks, so it does not keep another worker from taking it.
  [[nodiscard]] bool is_free() const;

 private:
  std::filesystem::path file_;
  std::int64_t byte_ = 0;
  int descriptor_ = -1;
};

/// Workers take turns to choose a test and to hand in a result. Waiting ends with an error of kind
/// `cancelled` if the program is asked to stop.
class Turn {
 public:
  Turn(const std::filesystem::path& folder, TerminalLog& terminal);

 private:
  Claim claim_;
};

}  // namespace faltung::cli
