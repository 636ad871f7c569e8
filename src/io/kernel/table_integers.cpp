/// The cells of a table as exact integers.

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "io/kernel/table.hpp"
#include "io/text.hpp"

namespace faltung::io::table {
namespace {

/// Such as 3.0, or NumPy's 1.200000000000000000e+01. Not 1.000, whose point may mark thousands, nor 1.2e+11
/// or anything over 2^53, whose last digits may be lost.
std::optional<std::uint64_t> whole_decimal(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  const bool has_exponent = mark != std::string_view::npos;
  const std::optional<std::size_t> exponent =
      has_exponent ? parse_number<std::size_t>(text.substr(mark + 1)) : 0;
  std::vector<std::string_view> parts = split(text.substr(0, mark), ".");
  if (parts.size() == 1) parts.emplace_back();
  if (!exponent || parts.size() != 2 || *exponent > parts[1].size()) return {};
  if (!has_exponent && parts[1].size() == 3) return {};
  if (parts[1].find_first_not_of('0', *exponent) != std::string_view::npos) return {};
  const auto value = parse_number<std::uint64_t>(std::string(parts[0]).append(parts[1].substr(0, *exponent)));
  return value && *value < std::uint64_t{1} << 53 ? value : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> magnitude_of(std::string_view cell) {
  if (cell == "True") return 1;
  if (cell == "False") return 0;
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const auto plain = parse_number<std::uint64_t>(cell);
  return plain ? plain : whole_decimal(cell);
}

Array integers_of(const Table& table) {
  if (table.factor != 1) reject("the table has a factor; expected plain integers");
  const auto is_negative = [](const Cell& cell) { return cell.value < 0; };
  const bool is_signed = std::ranges::any_of(table.values, is_negative);
  Array terms(is_signed ? ElementType::int64 : ElementType::uint64, table.shape);
  auto* term = reinterpret_cast<std::uint64_t*>(terms.data());
  for (const Cell& cell : table.values) {
    if (!cell.magnitude) {
      reject(
          "line {}: the value near {} is not written as an integer below 2^64; write all its digits and no "
          "fraction",
          cell.line, cell.value);
    }
    if (is_signed &&
        *cell.magnitude - (is_negative(cell) ? 1 : 0) > std::numeric_limits<std::int64_t>::max()) {
      reject("line {}: {}{} does not fit int64, as it must in a table with negative values", cell.line,
             is_negative(cell) ? "-" : "", *cell.magnitude);
    }
    *term++ = is_negative(cell) ? -*cell.magnitude : *cell.magnitude;
  }
  return terms;
}

}  // namespace faltung::io::table
