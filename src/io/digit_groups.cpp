#include "io/digit_groups.hpp"

namespace faltung::io {

void DigitGroups::Marks::note(std::size_t digits, TextPosition position) {
  const std::size_t width = digits - digits_before_last;
  const bool is_first = count++ == 0;
  if (is_first) first = position;
  are_thousands = are_thousands && (is_first ? width <= 3 : width == 3);
  are_lakhs = are_lakhs && (is_first ? width <= 2 : width == 2);
  digits_before_last = digits;
}

void DigitGroups::note_space(std::size_t digits, TextPosition position) {
  if (digits == digits_before_line_ || digits == space_.digits_before) return;
  if (digits == commas_.digits_before_last) commas_.are_thousands = commas_.are_lakhs = false;  // 123, 456
  end_group(digits);
  space_ = {digits, position, digits - space_.digits_before < shortest_group_};
}

void DigitGroups::note_line_break(std::size_t digits) {
  digits_before_line_ = digits;
  if (digits == space_.digits_before) space_.follows_short_group = false;
}

/// Blocks of digits may be counted from either end, so one short group beside a space is in order.
void DigitGroups::end_group(std::size_t digits) {
  const std::size_t width = digits - space_.digits_before;
  if (space_.follows_short_group && width > 0 && width < shortest_group_ && !doubtful_space_)
    doubtful_space_ = space_.position;
}

std::optional<DigitGroups::Doubt> DigitGroups::finish(std::size_t digits, bool starts_with_zero) {
  const auto ends_well = [&](const Marks& marks) {
    return digits == marks.digits_before_last + 3 && !starts_with_zero;
  };
  if (points_.count > 0) {
    const bool are_grouping = points_.count > 1 && points_.are_thousands && ends_well(points_);
    if (!are_grouping || commas_.count > 0) return Doubt{points_.first, "'.' may be a decimal point"};
  }
  if (commas_.count > 0 && !((commas_.are_thousands || commas_.are_lakhs) && ends_well(commas_))) {
    return Doubt{commas_.first, commas_.count == 1 ? "',' may be a decimal comma, or divide two numbers"
                                                   : "',' may divide several numbers"};
  }
  end_group(digits);
  if (doubtful_space_) return Doubt{*doubtful_space_, "the space may divide two numbers"};
  return std::nullopt;
}

}  // namespace faltung::io
