#pragma once

/// A small font of lower-case letters, digits and the marks that numbers need.

namespace faltung::cli::font {

/// Of a character's cell in dots, with the gap to the next.
inline constexpr int columns = 6;
inline constexpr int rows = 9;

/// A character that the font lacks is blank.
[[nodiscard]] bool has_dot(char character, int row, int column);

}  // namespace faltung::cli::font
