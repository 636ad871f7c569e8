#include "io/text.hpp"

#include <algorithm>
#include <array>

namespace faltung::io {

std::string_view trimmed(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words = split(text, separators);
  std::erase(words, std::string_view{});
  return words;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t found = text.find(from); found != std::string_view::npos; found = text.find(from)) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result.append(text);
}

std::string plain_text(std::string_view original) {
  constexpr auto substitutes = std::to_array<std::pair<std::string_view, std::string_view>>({{"\uFEFF", ""},
                                                                                             {"\u200B", ""},
                                                                                             {"\r\n", "\n"},
                                                                                             {"\r", "\n"},
                                                                                             {"\u00A0", " "},
                                                                                             {"\u2009", " "},
                                                                                             {"\u202F", " "},
                                                                                             {"\u2212", "-"},
                                                                                             {"\u2013", "-"},
                                                                                             {"\u2044", "/"},
                                                                                             {"\u00D7", "*"},
                                                                                             {"\u00B7", "*"},
                                                                                             {"\u201C", "\""},
                                                                                             {"\u201D", "\""},
                                                                                             {"\x1A", ""}});
  std::string text(original);
  for (const auto& [from, to] : substitutes) text = replaced(text, from, to);
  return text;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  const bool is_cut = length < text.size();
  const auto continues_a_letter = [](unsigned char byte) { return (byte & 0xC0) == 0x80; };
  while (is_cut && length > 0 && continues_a_letter(text[length])) --length;
  std::string start(text.substr(0, length));
  std::ranges::replace_if(start, is_control, ' ');
  return is_cut ? start + "..." : start;
}

}  // namespace faltung::io
