#include <cmath>

#include "core/fail.hpp"
#include "io/kernel/table.hpp"
#include "io/text.hpp"

namespace faltung::io::table {
namespace {

/// Also as C and Fortran write it: 0.5f, 5.0D-01.
std::optional<double> decimal_of(std::string_view text) {
  if (const auto plain = parse_number<double>(text)) return plain;
  if (text.ends_with('f')) text.remove_suffix(1);
  return parse_number<double>(replaced(lower_case(text), "d", "e"));
}

}  // namespace

std::optional<double> value_of(std::string_view cell) {
  if (cell == "True") return 1;
  if (cell == "False") return 0;
  const std::size_t slash = cell.find('/');
  if (slash == std::string_view::npos) return decimal_of(cell);
  const auto numerator = decimal_of(trimmed(cell.substr(0, slash)));
  const auto denominator = decimal_of(trimmed(cell.substr(slash + 1)));
  if (!numerator || !denominator) return {};
  return *numerator / *denominator;
}

Cell finite_value_of(std::string_view cell, std::size_t line) {
  if (cell.empty()) reject("line {} has an empty cell; write 0 for a zero tap", line);
  if (cell == "...")
    reject("line {}: '...' stands for values that were left out; save the array in full", line);
  const std::optional<double> value = value_of(cell);
  if (!value) reject("line {}: '{}' is not a number; start a comment with #", line, excerpt(cell));
  if (!std::isfinite(*value))
    reject("line {}: '{}' is not finite; a kernel's taps must be", line, excerpt(cell));
  return {*value, magnitude_of(cell), line};
}

std::optional<double> leading_factor(std::string_view text) {
  text = trimmed(text.substr(text.find_last_of("=:") + 1));
  if (text.empty()) return 1;
  if (text == "-") return -1;
  if (text.ends_with('*') || text.ends_with('x')) text.remove_suffix(text.ends_with(".*") ? 2 : 1);
  const std::optional<double> factor = value_of(trimmed(text, " \t()"));
  return factor && std::isfinite(*factor) ? factor : std::nullopt;
}

}  // namespace faltung::io::table
