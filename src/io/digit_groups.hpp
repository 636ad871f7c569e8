#pragma once

/// Whether the commas, points and spaces among some digits group one integer. They might instead mark a
/// fraction, as in 1,5, or divide a list, as in 1,5,3.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace faltung::io {

struct TextPosition {
  std::int64_t line = 1;
  std::int64_t column = 0;
};

class DigitGroups {
 public:
  struct Doubt {
    TextPosition position;
    std::string_view cause;
  };

  explicit DigitGroups(int base) : shortest_group_(base == 10 ? 3 : 2) {}

  /// `digits` is how many came before it.
  void note_comma(std::size_t digits, TextPosition position) { commas_.note(digits, position); }
  void note_point(std::size_t digits, TextPosition position) { points_.note(digits, position); }
  void note_space(std::size_t digits, TextPosition position);
  void note_line_break(std::size_t digits);

  /// After the last digit. Nothing if they are one integer.
  [[nodiscard]] std::optional<Doubt> finish(std::size_t digits, bool starts_with_zero);

 private:
  struct Marks {
    void note(std::size_t digits, TextPosition position);

    std::size_t count = 0;
    TextPosition first = {};
    std::size_t digits_before_last = 0;
    bool are_thousands = true;  ///< As in 12,345,678.
    bool are_lakhs = true;      ///< As in 1,23,45,678.
  };

  struct Space {
    std::size_t digits_before = 0;
    TextPosition position = {};
    bool follows_short_group = false;
  };

  void end_group(std::size_t digits);

  std::size_t shortest_group_;
  Marks commas_;
  Marks points_;
  Space space_;  ///< The latest.
  std::size_t digits_before_line_ = 0;
  std::optional<TextPosition> doubtful_space_;
};

}  // namespace faltung::io
