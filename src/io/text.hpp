#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faltung::io {

[[nodiscard]] std::string_view trimmed(std::string_view text, std::string_view letters = " \t");

/// Changes ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);

/// The pieces between any of the separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The same without the empty ones.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view text,
                                                     std::string_view separators = " \t");

[[nodiscard]] std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// With LF as the line end, and ASCII's signs for those that word processors and web pages put in their
/// place.
[[nodiscard]] std::string plain_text(std::string_view original);

[[nodiscard]] constexpr bool is_control(unsigned char letter) { return letter < ' '; }

/// The start of a user's text, as a short piece of a one-line message.
[[nodiscard]] std::string excerpt(std::string_view text);

/// The number that is the whole of `text`, whatever the locale.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace faltung::io
