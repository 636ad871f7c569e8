#include "io/kernel/lengths.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io {

AxisScale parse_length(std::string_view item) {
  double size = NAN;
  const char* const rest = std::from_chars(item.data(), item.data() + item.size(), size).ptr;
  return {size, canonical_unit(trimmed(item.substr(rest - item.data()), " "))};
}

std::vector<AxisScale> parse_lengths(std::string_view name, std::string_view list) {
  std::vector<AxisScale> lengths;
  for (const std::string_view piece : split(list, ",")) {
    const std::string_view item = trimmed(piece, " +");
    const auto [size, unit, start] = parse_length(item);
    if (!std::isfinite(size) || size <= 0)
      reject("{} is {}; expected a number above 0", name, item.empty() ? "missing" : excerpt(item));
    if (!unit.empty() && !unit_factor(unit, unit))
      reject("{} has the unknown unit '{}'; expected one such as nm or um", name, excerpt(unit));
    lengths.push_back({size, unit});
  }
  for (AxisScale& length : lengths) {
    if (length.unit.empty()) length.unit = lengths.back().unit;
    if (lengths.back().unit.empty() && !length.unit.empty())
      reject("only some values of {} have a unit; expected one on each, on the last or on none", name);
  }
  return lengths;
}

}  // namespace faltung::io
