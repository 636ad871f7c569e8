#include "io/medical/text_header.hpp"

#include <algorithm>
#include <cctype>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

constexpr std::int64_t longest_header = std::int64_t{16} << 20;
constexpr std::size_t longest_file_name = 1024;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

template <class Number>
std::vector<Number> parse_all(std::string_view name, std::string_view text, std::size_t count,
                              std::string_view separators) {
  std::vector<Number> values;
  const std::vector<std::string_view> words = words_of(text, separators);
  for (const std::string_view word : words) {
    if (const std::optional<Number> value = parse_number<Number>(word)) values.push_back(*value);
  }
  if (values.size() != count || words.size() != count) {
    reject("the header's '{}' is '{}'; expected {} {}number{}", name, excerpt(text), count,
           std::is_integral_v<Number> ? "whole " : "", count == 1 ? "" : "s");
  }
  return values;
}

}  // namespace

HeaderLines::HeaderLines(const Path& path, std::int64_t offset) : file_(path), offset_(offset) {
  std::fseek(file_.stream(), offset, SEEK_SET);
}

std::optional<std::string> HeaderLines::next() {
  if (offset_ >= file_.size()) return {};
  std::string line;
  for (int letter = 0; letter != '\n' && (letter = std::getc(file_.stream())) != EOF;) {
    if (++offset_ > longest_header) reject("the header does not end within 16 MiB, which is the limit");
    line += static_cast<char>(letter);
    if (letter == '\r' && offset_ < file_.size() && file_.read_text(offset_, 1) != "\n") break;
  }
  if (line.empty()) fail(ErrorKind::io, "cannot read the header");
  ++number_;
  if (line.find('\0') != std::string::npos) reject("line {} of the header is not UTF-8 text", number_);
  if (number_ == 1 && line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  return std::string(trimmed(line, " \t\r\n"));
}

std::string Fields::key_of(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '\t'; });
  return key;
}

void Fields::add(std::string_view name, std::string_view value) {
  value = trimmed(value);
  const std::string& known = values_.emplace(key_of(name), value).first->second;
  if (known != value)
    reject("the header gives '{}' twice: as '{}' and '{}'", excerpt(trimmed(name)), excerpt(known),
           excerpt(value));
}

std::string_view Fields::choose(std::initializer_list<std::string_view> names) const {
  const auto* const found = std::ranges::find_if(names, [this](std::string_view name) { return has(name); });
  return found == names.end() ? *names.begin() : *found;
}

const std::string& Fields::text(std::string_view name) const {
  if (!has(name)) reject("the header lacks '{}'", name);
  return values_.at(key_of(name));
}

std::vector<double> Fields::numbers(std::string_view name, std::size_t count) const {
  return parse_numbers(name, text(name), count, " \t");
}

Shape Fields::integers(std::string_view name, std::size_t count, std::int64_t least) const {
  Shape values = parse_all<std::int64_t>(name, text(name), count, " \t");
  if (std::ranges::min(values) < least)
    reject("the header's '{}' is '{}'; expected {} or more", name, excerpt(text(name)), least);
  return values;
}

std::vector<double> parse_numbers(std::string_view name, std::string_view text, std::size_t count,
                                  std::string_view separators) {
  return parse_all<double>(name, text, count, separators);
}

Path data_file_of(const Path& path, std::string_view name) {
  if (name.size() > longest_file_name || std::ranges::any_of(name, is_control))
    reject("the header says that the voxels are in '{}'; expected a file's name", excerpt(name));
  const Path file = path.parent_path() / trimmed(name, "\"");
  std::error_code ignored;
  if (!exists(file, ignored) && (name.starts_with("LIST") || name.find('%') != std::string_view::npos))
    reject("the voxels are in several files ('{}'), which is not supported; join them into one",
           excerpt(name));
  return file;
}

std::string data_file_field(const std::string& name) {
  const bool is_plain =
      std::isalnum(static_cast<unsigned char>(name.front())) != 0 && !name.starts_with("LIST");
  return is_plain ? name : "./" + name;
}

std::string spellable_name(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name)
    result += letter == '%' || is_control(letter) ? fmt::format("_{:02x}", letter)
                                                  : std::string(1, static_cast<char>(letter));
  return result;
}

bool is_among(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(" " + Fields::key_of(word) + " ") != std::string::npos;
}

}  // namespace faltung::io
