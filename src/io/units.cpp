#include "io/units.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "io/text.hpp"

namespace faltung::io {
namespace {

enum class Quantity { length, time, angle };

struct Unit {
  std::string_view symbol;
  std::string_view other_names;  ///< In lower case, each between bars.
  Quantity quantity;
  double size;  ///< In picometres, nanoseconds or milliarcseconds, which keeps most ratios exact.
};

constexpr auto units = std::to_array<Unit>(
    {{"pm", "|picometer|picometre|", Quantity::length, 1},
     {"Angstrom", "|angstrom|\u00c5|\u212b|", Quantity::length, 1e2},
     {"nm", "|nanometer|nanometre|", Quantity::length, 1e3},
     {"um", "|micron|micrometer|micrometre|\u00b5m|\u03bcm|\\u00b5m|", Quantity::length, 1e6},
     {"mm", "|millimeter|millimetre|", Quantity::length, 1e9},
     {"cm", "|centimeter|centimetre|", Quantity::length, 1e10},
     {"inch", "|in|inches|", Quantity::length, 2.54e10},
     {"ft", "|foot|feet|", Quantity::length, 3.048e11},
     {"m", "|meter|metre|", Quantity::length, 1e12},
     {"km", "|kilometer|kilometre|", Quantity::length, 1e15},
     {"ns", "|nsec|nanosecond|", Quantity::time, 1},
     {"us", "|usec|microsecond|\u00b5s|\u03bcs|", Quantity::time, 1e3},
     {"ms", "|msec|millisecond|", Quantity::time, 1e6},
     {"s", "|sec|second|", Quantity::time, 1e9},
     {"min", "|minute|", Quantity::time, 6e10},
     {"h", "|hr|hour|", Quantity::time, 3.6e12},
     {"d", "|day|", Quantity::time, 8.64e13},
     {"mas", "", Quantity::angle, 1},
     {"arcsec", "|arcsecond|", Quantity::angle, 1e3},
     {"arcmin", "|arcminute|", Quantity::angle, 6e4},
     {"deg", "|deg|degree|", Quantity::angle, 3.6e6},
     {"rad", "|radian|", Quantity::angle, 6.48e8 / std::numbers::pi}});

const Unit* find_unit(std::string_view text) {
  const std::string name = lower_case(text);
  const auto is_named = [](const Unit& unit, const std::string& word) {
    return unit.other_names.find("|" + word + "|") != std::string_view::npos;
  };
  const auto* const found = std::ranges::find_if(units, [&](const Unit& unit) {
    return unit.symbol == text || is_named(unit, name) ||
           (name.ends_with('s') && name.size() > 3 && is_named(unit, name.substr(0, name.size() - 1)));
  });
  return found == units.end() ? nullptr : found;
}

}  // namespace

std::string canonical_unit(std::string_view unit) {
  const Unit* const known = find_unit(unit);
  return std::string(known != nullptr ? known->symbol : unit);
}

std::optional<double> unit_factor(std::string_view from, std::string_view to) {
  const Unit* const source = find_unit(from);
  const Unit* const target = find_unit(to);
  if (source == nullptr || target == nullptr || source->quantity != target->quantity) return {};
  return source->size / target->size;
}

std::optional<AxisScale> in_unit(const AxisScale& scale, std::string_view unit) {
  const std::optional<double> factor = scale.unit == unit ? 1.0 : unit_factor(scale.unit, unit);
  if (!factor) return {};
  return AxisScale{scale.step * *factor, std::string(unit),
                   scale.start ? std::optional(*scale.start * *factor) : std::nullopt};
}

}  // namespace faltung::io
