#pragma once

/// Integers of any size as text.

#include <string>

#include "faltung/multiply.hpp"

namespace faltung::io {

struct IntegerFile {
  Integer value;
  bool is_hexadecimal = false;
};

/// A file or pipe with a sign, and decimal or 0x digits. docs/guides/exact.md lists the separators.
[[nodiscard]] IntegerFile read_integer(const std::string& path);

/// One line, of an integer with dense limbs on the host.
[[nodiscard]] std::string integer_line(const IntegerView& value, bool is_hexadecimal);

}  // namespace faltung::io
