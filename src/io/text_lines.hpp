#pragma once

/// Lines in UTF-8 or UTF-16. PowerShell appends UTF-16 to any file, so each line shows its own encoding, by
/// its first letter.

#include <string>
#include <string_view>

namespace faltung::io {

/// With its end, which is LF, CR LF or CR.
[[nodiscard]] std::string_view first_line(std::string_view text);

/// Letters beyond 16 bits become question marks.
[[nodiscard]] std::string utf8_of(std::string_view line);

}  // namespace faltung::io
