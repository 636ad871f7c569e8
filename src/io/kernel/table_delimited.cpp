/// Tables with a row on each line: from savetxt, MATLAB's display, spreadsheets, Markdown, or typed.

#include <algorithm>

#include "core/fail.hpp"
#include "io/kernel/table.hpp"
#include "io/text.hpp"

namespace faltung::io::table {
namespace {

constexpr std::string_view digits = "0123456789";

/// Quotes hide separators. A space stands for any run of spaces and tabs.
std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t place = 0; place <= line.size(); ++place) {
    const char letter = place < line.size() ? line[place] : separator;
    quoted = place < line.size() && quoted != (letter == '"');
    if (quoted || (letter != separator && (separator != ' ' || letter != '\t'))) continue;
    const std::string_view cell = trimmed(line.substr(start, place - start), " \t\"'");
    if (separator != ' ' || !cell.empty()) cells.push_back(cell);
    start = place + 1;
  }
  // MATLAB's rows may end in a semicolon, C's in a comma, and a sheet's in empty cells.
  while (!cells.empty() && (cells.back() = trimmed(cells.back(), " \t,;")).empty()) cells.pop_back();
  return cells;
}

/// As in "0,25 0,5": several words, each one number, and a comma inside one of them.
bool has_spaced_decimal_commas(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  return words.size() > 1 && line.find(',') != std::string_view::npos &&
         std::ranges::all_of(words, [](auto word) {
           return !word.starts_with(',') && !word.ends_with(',') && value_of(replaced(word, ",", "."));
         });
}

char separator_of(Lines lines) {
  const auto any_has = [&](char letter) {
    return std::ranges::any_of(lines, [&](const Line& line) {
      return trimmed(line.text, " \t,;").find(letter) != std::string_view::npos;
    });
  };
  if (any_has('|')) return '|';
  if (any_has(';')) return ';';
  const bool has_commas = any_has(',');
  if (has_commas && std::ranges::none_of(lines, has_spaced_decimal_commas, &Line::text)) return ',';
  // A sheet's rows all have as many tabs, and a cell between two may be empty. Typed tabs only align.
  const auto tabs = [](const Line& line) { return std::ranges::count(line.text, '\t'); };
  const auto is_like_first = [&](const Line& line) { return tabs(line) == tabs(lines.front()); };
  const auto has_gap = [](const Line& line) {
    return trimmed(line.text).find("\t\t") != std::string_view::npos;
  };
  const bool is_sheet = any_has('\t') && std::ranges::all_of(lines, is_like_first);
  return is_sheet && !std::ranges::all_of(lines, has_gap) ? '\t' : ' ';
}

/// MATLAB shows a wide matrix in blocks, each under a heading such as "Columns 8 through 9".
std::vector<Row> rows_of(Lines lines, char separator) {
  std::vector<Row> rows;
  std::size_t next = 0;
  for (const Line& line : lines) {
    const std::vector<std::string_view> cells = cells_of(line.text, separator);
    if (separator == ' ' && cells.size() > 1 && (cells[0] == "Columns" || cells[0] == "Column")) {
      next = 0;
    } else if (next++ == rows.size()) {
      rows.push_back({line.number, cells});
    } else {
      rows[next - 1].cells.insert(rows[next - 1].cells.end(), cells.begin(), cells.end());
    }
  }
  return rows;
}

/// A table need not start in a sheet's first column.
void drop_margin(std::vector<Row>& rows) {
  std::ptrdiff_t margin = std::ssize(rows.front().cells);
  for (const Row& row : rows) {
    margin =
        std::min(margin, std::ranges::find(row.cells, false, &std::string_view::empty) - row.cells.begin());
  }
  for (Row& row : rows) row.cells.erase(row.cells.begin(), row.cells.begin() + margin);
}

/// The digits before and after the comma, if the line may be one number with a decimal comma.
std::optional<std::pair<std::string_view, std::string_view>> decimal_parts(std::string_view line) {
  const std::vector<std::string_view> parts = split(trimmed(line, " \t,;"), ",");
  if (parts.size() != 2 || parts[1].empty() || parts[0].find_first_of(digits) == std::string_view::npos)
    return {};
  if (!parse_number<double>(fmt::format("{}.{}", parts[0], parts[1]))) return {};
  return std::pair{parts[0], parts[1]};
}

/// A sheet of one column has no semicolons to show that its commas are decimal ones. Only small integers with
/// no sign of that pass as two columns.
void check_decimal_column(Lines lines) {
  std::vector<std::pair<std::string_view, std::string_view>> rows;
  for (const Line& line : lines) {
    const auto parts = decimal_parts(line.text);
    if (!parts) return;
    rows.push_back(*parts);
  }
  std::size_t longest_whole = 0;
  std::size_t longest_fraction = 0;
  std::size_t under_one = 0;
  bool has_negative_zero = false;
  bool has_like_columns = true;
  for (const auto& [signed_whole, fraction] : rows) {
    const std::string_view whole = trimmed(signed_whole, "+-");
    longest_whole = std::max(longest_whole, whole.size());
    longest_fraction = std::max(longest_fraction, fraction.size());
    under_one += whole == "0" ? 1 : 0;
    has_negative_zero |= signed_whole == "-0";
    has_like_columns &= whole == fraction;
  }
  const bool is_symmetric = std::equal(rows.begin(), rows.end(), rows.rbegin());
  const bool is_like_taps = rows.size() > 2 && !has_like_columns && (is_symmetric || under_one > 0);
  if (is_like_taps || under_one == rows.size() || has_negative_zero || longest_fraction > longest_whole) {
    reject(
        "line {}: '{}' may be one value with a decimal comma, or two; use decimal points, or put a space "
        "after each comma",
        lines.front().number, excerpt(trimmed(lines.front().text)));
  }
}

/// "1,250" or "1.250", but not "0,250".
bool may_group_thousands(std::string_view cell, char mark) {
  cell = trimmed(cell, "+-");
  const std::size_t place = cell.find_first_not_of(digits);
  return place >= 1 && place <= 3 && cell[place] == mark && cell.size() == place + 4 &&
         !cell.starts_with('0') && cell.find_first_not_of(digits, place + 1) == std::string_view::npos;
}

/// Refuses a table in which `mark` is not the decimal mark one expects, unless some cell proves that it is
/// one.
void check_foreign_mark(const std::vector<Row>& rows, char mark, char expected) {
  std::optional<std::pair<std::size_t, std::string_view>> doubtful;
  bool proven = false;
  bool has_expected = false;
  for (const Row& row : rows) {
    for (const std::string_view cell : row.cells) {
      has_expected |= cell.find(expected) != std::string_view::npos;
      if (cell.find(mark) == std::string_view::npos) continue;
      if (!value_of(replaced(cell, ",", "."))) continue;
      proven |= !may_group_thousands(cell, mark);
      if (!doubtful) doubtful = {row.line, cell};
    }
  }
  if (doubtful && (has_expected || !proven)) {
    reject(
        "line {}: the '{}' in '{}' may mark decimals or thousands; use '{}' for decimals, and nothing for "
        "thousands",
        doubtful->first, mark, excerpt(doubtful->second), expected);
  }
}

Cell tap_of(std::string_view cell, std::size_t line, char separator) {
  if (separator == ',' && cell.size() > 1 && cell[0] == '0' &&
      cell.find_first_not_of(digits) == std::string_view::npos) {
    reject(
        "line {}: '{}' looks like the digits after a decimal comma; use decimal points, or semicolons "
        "between values",
        line, excerpt(cell));
  }
  const std::string pointed = replaced(cell, ",", ".");
  if (separator == ';' && !value_of(pointed) && words_of(cell, " \t,").size() > 1) {
    reject("line {}: '{}' is not one number; leave out thousands marks, or put rows in brackets: [1 2; 3 4]",
           line, excerpt(cell));
  }
  return finite_value_of(value_of(pointed) ? pointed : cell, line);
}

}  // namespace

Table parse_delimited(Lines lines, Lines titles, Values values) {
  const char separator = separator_of(lines);
  std::vector<Row> rows = rows_of(lines, separator);
  if (rows.empty() || rows.front().cells.empty())
    reject("line {} is not a row of numbers", lines.front().number);
  for (const Line& title : titles)
    check_heading(title, {title.number, cells_of(title.text, separator)}, rows);
  check_quoted_labels(lines);
  if (values == Values::reals) check_decimal_column(lines);
  drop_margin(rows);
  check_foreign_mark(rows, separator == ';' ? '.' : ',', separator == ';' ? ',' : '.');

  const Row& first = rows.front();
  Table table{{std::ssize(rows), std::ssize(first.cells)}, {}};
  for (const Row& row : rows) {
    for (const std::string_view cell : row.cells) table.values.push_back(tap_of(cell, row.line, separator));
    if (row.cells.size() != first.cells.size()) {
      reject("the table is ragged: line {} has {} values, but line {} has {}", row.line, row.cells.size(),
             first.line, first.cells.size());
    }
  }
  check_numbering(rows);
  if (rows.size() == 1) table.shape.erase(table.shape.begin());
  return table;
}

}  // namespace faltung::io::table
