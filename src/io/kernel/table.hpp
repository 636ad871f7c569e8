#pragma once

/// The parts of the reader of text tables.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/array.hpp"

namespace faltung::io::table {

/// Without its comment.
struct Line {
  std::size_t number;
  std::string_view text;
};

using Lines = std::span<const Line>;

struct Row {
  std::size_t line;
  std::vector<std::string_view> cells;
};

enum class Values { reals, integers };

struct Cell {
  double value = 0;
  std::optional<std::uint64_t> magnitude;  ///< From the digits themselves, if they spell an integer.
  std::size_t line = 0;
};

struct Table {
  Shape shape;
  std::vector<Cell> values;
  double factor = 1;  ///< Of all values.
};

/// A decimal number, a fraction of two, True or False. NaN and infinities count.
[[nodiscard]] std::optional<double> value_of(std::string_view cell);

/// Refuses anything but a finite number.
[[nodiscard]] Cell finite_value_of(std::string_view cell, std::size_t line);

[[nodiscard]] std::optional<std::uint64_t> magnitude_of(std::string_view cell);

/// As int64 if any cell is negative, and else as uint64. Refuses a cell that is no such integer.
[[nodiscard]] Array integers_of(const Table& table);

/// The factor in "1/16 *", "(1/16) x" or "k = 1/16"; 1 where nothing stands after the name.
[[nodiscard]] std::optional<double> leading_factor(std::string_view text);

/// Whether the line opens the brackets of a NumPy, MATLAB or C array.
[[nodiscard]] bool opens_brackets(std::string_view line);

[[nodiscard]] Table parse_bracketed(Lines lines);

/// Rows of cells, which came after `titles`.
[[nodiscard]] Table parse_delimited(Lines lines, Lines titles, Values values);

/// Refuses a title that may well be numbers with slips in them.
void check_title(const Line& title);

/// Refuses a title, here also cut into cells, that may be one of these rows or that heads their labels.
void check_heading(const Line& title, const Row& heading, const std::vector<Row>& rows);

/// Refuses rows of one length whose first row or column may just number the others.
void check_numbering(const std::vector<Row>& rows);

/// Refuses rows that each start with a quoted name, as R writes them.
void check_quoted_labels(Lines lines);

}  // namespace faltung::io::table
