/// Takes comments, titles and a leading factor off a text table, and hands the rest to the parser of its
/// form.

#include "io/kernel/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/kernel/kernel.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using namespace table;

constexpr std::string_view any_separator = " \t,;|\"";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter(char letter) {
  return static_cast<unsigned char>(letter) >= 0x80 || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

/// A spreadsheet's failed cell and a percentage are values, though bad ones, and must not vanish as comments.
bool starts_comment(std::string_view line, std::size_t place) {
  const std::string_view rest = line.substr(place);
  for (const char* failure : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}) {
    if (rest.starts_with(failure)) return false;
  }
  if (rest.starts_with('%')) return place == 0 || !is_digit(line[place - 1]);
  return rest.starts_with('#') || rest.starts_with("//");
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (std::string_view line : split(text, "\n")) {
    ++number;
    std::size_t end = line.find_first_of("#%/");
    while (end != std::string_view::npos && !starts_comment(line, end))
      end = line.find_first_of("#%/", end + 1);
    line = line.substr(0, end);
    const bool is_rule = line.find("---") != std::string_view::npos && trimmed(line, " \t|+:-").empty();
    // Two quotes are how pandas writes a missing value in a table of one column.
    const bool is_empty = trimmed(line, any_separator).empty() && line != "\"\"";
    if (!is_rule && !line.starts_with("```") && !is_empty) lines.push_back({number, line});
  }
  return lines;
}

/// At least half of it is not numbers, and it has a word.
bool is_title(std::string_view line) {
  if (opens_brackets(line)) return false;
  std::size_t others = 0;
  bool has_word = false;
  const std::vector<std::string_view> cells = words_of(line, any_separator);
  for (const std::string_view cell : cells) {
    if (value_of(cell)) continue;
    ++others;
    has_word |= std::ranges::any_of(cell, is_letter) || cell.starts_with("==");
  }
  return has_word && 2 * others >= cells.size();
}

/// "1.0e-03 *" above MATLAB's rows, or a lone fraction above rows of several cells.
std::optional<double> factor_above(Lines lines) {
  if (lines.size() < 2) return {};
  const std::string_view text = trimmed(lines[0].text, any_separator);
  const bool is_lone_fraction =
      text.find('/') != std::string_view::npos && words_of(lines[1].text, any_separator).size() > 1;
  if (!text.ends_with('*') && !text.ends_with('x') && !is_lone_fraction) return {};
  const bool has_number = std::ranges::any_of(text, is_digit);
  return has_number ? leading_factor(text) : std::nullopt;
}

Table table_in(std::string_view text, Values values) {
  const std::string plain = plain_text(text);
  const std::vector<Line> lines = lines_of(plain);
  Lines body = lines;
  std::vector<Line> titles;
  double factor = 1;
  for (; !body.empty(); body = body.subspan(1)) {
    if (const std::optional<double> found = factor_above(body)) {
      factor *= *found;
    } else if (is_title(body.front().text)) {
      check_title(titles.emplace_back(body.front()));
    } else {
      break;
    }
  }
  if (body.empty() && titles.empty()) reject("the table has no numbers");
  if (body.empty())
    reject("no line is a row of numbers; line {} is '{}'", titles.back().number, excerpt(titles.back().text));

  Table table =
      opens_brackets(body.front().text) ? parse_bracketed(body) : parse_delimited(body, titles, values);
  table.factor *= factor;
  return table;
}

}  // namespace

Array parse_table(std::string_view text) {
  const Table table = table_in(text, Values::reals);
  Array taps(ElementType::float64, table.shape);
  std::ranges::transform(table.values, taps.data<double>(), [&](const Cell& cell) {
    const double tap = table.factor * cell.value;
    if (!std::isfinite(tap))
      reject("line {}: {} times the table's factor of {} is not finite; a kernel's taps must be", cell.line,
             cell.value, table.factor);
    return tap;
  });
  return taps;
}

Array parse_integer_table(std::string_view text) { return integers_of(table_in(text, Values::integers)); }

}  // namespace faltung::io
