/// Tells taps from what stands beside them: titles, and the numbers of rows and columns. Either mistake would
/// give a wrong kernel in silence, so a doubt is an error.

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "io/kernel/table.hpp"
#include "io/text.hpp"

namespace faltung::io::table {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view word_ends = " \t,;|\"[]{}";

bool is_number(std::string_view cell) { return value_of(replaced(cell, ",", ".")).has_value(); }

bool marks_missing_value(std::string_view cell) {
  constexpr auto marks =
      std::to_array<std::string_view>({"na", "n/a", "<na>", "null", "none", "true", "false"});
  return cell.starts_with('#') || std::ranges::find(marks, lower_case(cell)) != marks.end();
}

/// A number but for letters that look like digits, for stray bytes, or for one letter beside a decimal point.
bool is_mistyped(std::string_view cell) {
  constexpr std::string_view full_width_zero = "\uFF10";
  constexpr std::string_view full_width_nine = "\uFF19";
  if (const auto first = trimmed(cell, "+-").substr(0, 3);
      first >= full_width_zero && first <= full_width_nine)
    return true;
  std::string mended;
  for (const char letter : cell) {
    if (static_cast<unsigned char>(letter) >= 0x80) continue;
    mended += letter == 'O' || letter == 'o' ? '0' : letter == 'l' || letter == 'I' ? '1' : letter;
  }
  if (is_number(mended) || marks_missing_value(cell)) return true;
  const std::size_t slip = mended.find_first_not_of("0123456789+-.,");
  return slip != npos && mended.find('.') != npos && cell.find_first_of(digits) != npos &&
         is_number(mended.replace(slip, 1, "0"));
}

[[noreturn]] void refuse_as_row(const Line& title, const Cells& cells) {
  for (const std::string_view cell : cells) {
    if (!is_number(cell)) (void)finite_value_of(cell, title.number);
  }
  reject("line {} may be a title or a row; start a comment with #", title.number);
}

/// Whether the cells are 0, 1, 2 and so on, or 1, 2, 3, and the count does not go on with `next`.
bool is_numbering(const Cells& cells, std::string_view next) {
  std::size_t number = cells.front() == "1" ? 1 : 0;
  for (const std::string_view cell : cells) {
    if (cell != std::to_string(number++)) return false;
  }
  return cells.size() == 1 ? number == 1 : next != std::to_string(number);
}

bool is_fraction(std::string_view cell) { return cell.find_first_of(".,/eE") != npos; }

/// Of the first of several rows or columns. Taps that count up are rare, unless all the others are whole too,
/// and then only a square left over speaks against them.
bool may_be_labels(const std::vector<Cells>& lines) {
  if (lines.size() < 2 || !is_numbering(lines[0], lines[1].front())) return false;
  const std::size_t length = lines[0].size();
  const bool leaves_square = lines.size() == length + 1;
  std::size_t fractions = 0;
  for (const Cells& cells : lines) fractions += std::ranges::count_if(cells, is_fraction);
  if (length == 1) return fractions == lines.size() - 1;
  if (length == 2) return fractions > 0 && (leaves_square || lines[0].front() == "0");
  return fractions > 0 || leaves_square;
}

[[noreturn]] void refuse_row_labels(std::size_t title) {
  reject("line {} heads a column of row labels; save the table without them", title);
}

}  // namespace

void check_title(const Line& title) {
  Cells words = words_of(title.text, word_ends);
  std::erase_if(words, [](std::string_view word) { return word == "*"; });
  if (!words.empty() && std::ranges::all_of(words, is_mistyped)) refuse_as_row(title, words);
}

void check_heading(const Line& title, const Row& heading, const std::vector<Row>& rows) {
  const Cells& first = rows.front().cells;
  const auto looks_numeric = [](std::string_view cell) {
    return cell.find_first_not_of("+-.") == cell.find_first_of(digits) || is_mistyped(cell);
  };
  if (heading.cells.size() == first.size()) {
    if (heading.cells.front().empty() && !first.front().empty()) refuse_row_labels(title.number);
    Cells filled = heading.cells;
    std::erase(filled, "");
    if (2 * std::ranges::count_if(filled, looks_numeric) >= std::ssize(filled)) refuse_as_row(title, filled);
  }
  // R and pandas leave out the heading of the labels.
  Cells labels;
  for (const Row& row : rows) labels.push_back(row.cells.empty() ? "" : row.cells.front());
  if (heading.cells.size() + 1 == first.size() && labels.size() > 1 && is_numbering(labels, ""))
    refuse_row_labels(title.number);
  // A whole row with words before or after it.
  const Cells words = words_of(title.text, word_ends);
  const auto run = std::ranges::search_n(words, std::ssize(first), true, {}, is_number);
  if (!run.empty() && (first.size() > 1 || run.begin() == words.begin() || words.size() == 2))
    refuse_as_row(title, words);
}

void check_numbering(const std::vector<Row>& rows) {
  std::vector<Cells> across;
  std::vector<Cells> down(rows.front().cells.size());
  for (const Row& row : rows) {
    across.push_back(row.cells);
    for (std::size_t column = 0; column < down.size(); ++column) down[column].push_back(row.cells[column]);
  }
  const auto refuse = [&](const char* line, const char* labelled) {
    reject(
        "line {}: the first {} may be the numbers of the {}; remove it, or write {}.0 first if it holds taps",
        rows.front().line, line, labelled, across[0][0]);
  };
  if (may_be_labels(across)) refuse("row", "columns");
  if (rows.size() > 1 && may_be_labels(down)) refuse("column", "rows");
}

void check_quoted_labels(Lines lines) {
  const auto starts_with_label = [](const Line& line) {
    const std::string_view text = trimmed(line.text);
    return text.starts_with('"') && std::ranges::count(text, '"') == 2 && !text.ends_with('"') &&
           text.substr(0, text.rfind('"')).find_first_of(".,") == npos;
  };
  if (std::ranges::all_of(lines, starts_with_label))
    reject("line {} starts with a row label in quotes; save the table without them", lines.front().number);
}

}  // namespace faltung::io::table
