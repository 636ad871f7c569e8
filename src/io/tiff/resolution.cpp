#include "io/tiff/resolution.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/tiff/calibration.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

/// By the number in ResolutionUnit. The last two are DNG's and tifffile's.
constexpr std::array unit_names{"", "", "inch", "cm", "mm", "um"};

AxisScale scale_in(const Tags& tags, std::uint16_t resolution, std::uint16_t position) {
  const std::uint64_t unit = tags.integer(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  AxisScale scale{step_in(tags, resolution), unit < unit_names.size() ? unit_names.at(unit) : ""};
  // The tag gives the pixel's edge.
  if (const std::vector<double> edge = tags.reals(position); !edge.empty())
    scale.start = edge[0] + scale.step / 2;
  return scale;
}

double dots_per_inch(const AxisScale& scale) {
  return unit_factor("inch", scale.unit).value_or(0) / scale.step;
}

bool is_among(double dots, std::initializer_list<double> usual) {
  return std::ranges::any_of(usual, [&](double value) { return std::abs(dots - value) < 5e-4 * value; });
}

/// What programs write when they know nothing.
bool is_default(const AxisScale& scale) {
  return scale.unit.empty() || (scale.step == 1 && dots_per_inch(scale) < 3) ||
         is_among(dots_per_inch(scale), {72, 96});
}

/// Microscopes that count in inches have many more dots, and a spacing in millimetres seldom gives a whole
/// number.
bool is_for_print(const AxisScale& scale) {
  const double dots = dots_per_inch(scale);
  const bool is_whole = dots > 0.5 && std::abs(dots - std::round(dots)) < 0.02;
  return scale.unit.empty() || (scale.unit == "inch" && dots < 1201 && is_whole) ||
         is_among(dots, {150, 180, 240, 300, 350, 600, 1200});
}

void swap_tags(Tags& tags, std::uint16_t first, std::uint16_t second) {
  auto [one, other] = std::pair{tags.entries.extract(first), tags.entries.extract(second)};
  if (one) tags.entries[second] = one.mapped();
  if (other) tags.entries[first] = other.mapped();
}

void move_position(Tags& tags, std::uint16_t position, double distance) {
  const std::vector<double> edge = tags.reals(position);
  if (edge.empty() || distance == 0) return;
  tags.erase({position});
  if (edge[0] + distance >= 0) tags.set_rational(position, edge[0] + distance);  // The tag has no sign.
}

}  // namespace

void read_resolution(ImageHeader& header, const Tags& tags) {
  const PageAxes axes = page_axes_of(header.shape, header.axes);
  const AxisScale x = scale_in(tags, TIFFTAG_XRESOLUTION, TIFFTAG_XPOSITION);
  const AxisScale y = scale_in(tags, TIFFTAG_YRESOLUTION, TIFFTAG_YPOSITION);
  if (axes.rows < 0 || x.step == 0 || y.step == 0 || (x.step == y.step && is_default(x))) return;
  const auto has_step = [](const AxisScale& scale) { return scale.step > 0; };
  if (has_step(header.scales[axes.columns]) || has_step(header.scales[axes.rows])) return;
  const bool is_print_size = is_for_print(x) && is_for_print(y);
  if (is_print_size && std::ranges::any_of(header.scales, has_step)) return;
  header.is_print_size = is_print_size;
  for (const auto& [axis, scale] : {std::pair{axes.columns, x}, {axes.rows, y}}) {
    const std::optional<AxisScale> known = in_unit(header.scales[axis], scale.unit);
    header.scales[axis] = scale;
    if (known && known->start) header.scales[axis].start = known->start;
  }
}

void move_resolution(Tags& tags, const Movement& movement) {
  move_position(tags, TIFFTAG_XPOSITION, movement.columns * step_in(tags, TIFFTAG_XRESOLUTION));
  move_position(tags, TIFFTAG_YPOSITION, movement.rows * step_in(tags, TIFFTAG_YRESOLUTION));
  if (movement.plane == Movement::Plane::kept) return;
  tags.erase({TIFFTAG_ORIENTATION});
  swap_tags(tags, TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION);
  swap_tags(tags, TIFFTAG_XPOSITION, TIFFTAG_YPOSITION);
  if (movement.plane == Movement::Plane::replaced) {
    tags.erase({TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT, TIFFTAG_XPOSITION,
                TIFFTAG_YPOSITION});
  }
}

void write_resolution(Tags& tags, const ImageHeader& header) {
  const PageAxes axes = page_axes_of(header.shape, header.axes);
  if (axes.rows < 0) return;
  const AxisScale x{header.scale_of(axes.columns).step, header.scale_of(axes.columns).unit};
  const AxisScale y{header.scale_of(axes.rows).step, header.scale_of(axes.rows).unit};
  const auto is_given = [&](const AxisScale& scale, std::uint16_t tag) {
    return is_equivalent(scale, scale_in(tags, tag, 0));
  };
  if (x.step == 0 || y.step == 0 || (is_given(x, TIFFTAG_XRESOLUTION) && is_given(y, TIFFTAG_YRESOLUTION)))
    return;
  const int unit = x.unit.empty() ? RESUNIT_NONE : x.unit == "inch" ? RESUNIT_INCH : RESUNIT_CENTIMETER;
  const std::optional<AxisScale> across = in_unit(x, unit_names.at(unit));
  const std::optional<AxisScale> down = in_unit(y, unit_names.at(unit));
  tags.erase({TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_XPOSITION, TIFFTAG_YPOSITION});
  if (!across || !down) return;
  set_step(tags, TIFFTAG_XRESOLUTION, across->step);
  set_step(tags, TIFFTAG_YRESOLUTION, down->step);
  tags.set_short(TIFFTAG_RESOLUTIONUNIT, unit);
  if (!header.is_print_size) return;
  for (const auto& [axis, tag] :
       {std::pair{axes.columns, TIFFTAG_XPOSITION}, {axes.rows, TIFFTAG_YPOSITION}}) {
    const AxisScale scale = *in_unit(header.scale_of(axis), unit_names.at(unit));
    if (scale.start >= scale.step / 2) tags.set_rational(tag, *scale.start - scale.step / 2);
  }
}

void set_step(Tags& tags, std::uint16_t tag, double step) {
  if (std::abs(step_in(tags, tag) - step) <= 1e-12 * step) return;
  tags.erase({tag});
  if (step > 1e-9 && step < 1e9) tags.set_rational(tag, 1 / step);
}

double step_in(const Tags& tags, std::uint16_t tag) {
  const std::vector<double> dots = tags.reals(tag);
  return !dots.empty() && std::isnormal(dots[0]) && dots[0] > 0 ? 1 / dots[0] : 0;
}

}  // namespace faltung::io::tiff
