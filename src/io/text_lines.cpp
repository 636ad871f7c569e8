#include "io/text_lines.hpp"

namespace faltung::io {
namespace {

bool is_utf16(std::string_view line) { return line.size() >= 2 && (line[0] == 0) != (line[1] == 0); }

/// 0 past the end.
unsigned utf16_unit(std::string_view line, std::size_t at) {
  if (at + 2 > line.size()) return 0;
  const auto byte = [&](std::size_t index) -> unsigned { return static_cast<unsigned char>(line[index]); };
  return line[0] == 0 ? byte(at) << 8 | byte(at + 1) : byte(at + 1) << 8 | byte(at);
}

/// A byte LF may be half of a letter. If no line end follows soon, it is the end of a damaged line of UTF-8.
std::string_view first_utf16_line(std::string_view text) {
  constexpr std::size_t most_bytes_after = 512;
  std::size_t lone_feed = std::string_view::npos;
  for (std::size_t at = 0; at < text.size() && (lone_feed > at || at - lone_feed < most_bytes_after);
       at += 2) {
    const unsigned unit = utf16_unit(text, at);
    if (unit == '\r' && utf16_unit(text, at + 2) == '\n') return text.substr(0, at + 4);
    if (unit == '\r' || unit == '\n') return text.substr(0, at + 2);
    if (lone_feed > at && text.substr(at, 2).find('\n') != std::string_view::npos)
      lone_feed = text.find('\n', at);
  }
  return lone_feed == std::string_view::npos ? text : text.substr(0, lone_feed + 1);
}

}  // namespace

std::string_view first_line(std::string_view text) {
  if (is_utf16(text)) return first_utf16_line(text);
  const std::size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos) return text;
  return text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
}

std::string utf8_of(std::string_view line) {
  if (!is_utf16(line)) return std::string(line);
  std::string text;
  const auto append = [&](unsigned marker, unsigned bits) { text += static_cast<char>(marker | bits); };
  for (std::size_t at = 0; at + 1 < line.size(); at += 2) {
    const unsigned unit = utf16_unit(line, at);
    if (unit < 0x80 || (unit >= 0xD800 && unit < 0xE000)) {
      append(0, unit < 0x80 ? unit : '?');
      continue;
    }
    if (unit >= 0x800) append(0xE0, unit >> 12);
    append(unit >= 0x800 ? 0x80 : 0xC0, unit >> 6 & 0x3F);
    append(0x80, unit & 0x3F);
  }
  return text;
}

}  // namespace faltung::io
