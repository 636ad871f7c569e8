#pragma once

#include <stdexcept>
#include <string>

namespace faltung {

/// Later versions may add kinds.
enum class ErrorKind {
  invalid_argument,  ///< The arguments, or the contents of a file, are wrong.
  unsupported,       ///< The named device or method is absent or cannot serve this problem.
  out_of_memory,
  io,         ///< The system failed to write, or to finish reading, a file.
  device,     ///< A driver or a run-time compiler failed.
  cancelled,  ///< A progress callback asked to stop.
  overflow,   ///< An exact result does not fit its type.
};

/// What the library throws. The message is one line: what came, what was expected, and what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace faltung
