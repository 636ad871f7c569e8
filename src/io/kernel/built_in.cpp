#include "io/kernel/built_in.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "core/fail.hpp"
#include "io/kernel/lengths.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io {
namespace {

std::string name_in(std::string_view text) { return lower_case(text.substr(0, text.find(':'))); }

std::string_view expectation_of(std::string_view name) {
  if (name == "gaussian")
    return "a standard deviation of 0 or more, as in gaussian:1.5, gaussian:1,3,3 or gaussian:0.3um";
  if (name == "disk") return "a radius of 0 or more, as in disk:2.5 or disk:2mm";
  return "a whole width of 1 or more, as in box:5 or box:1,3,3, or a width in a unit";
}

/// The size of a pixel along an axis, in `unit`.
double step_in(const std::string& unit, const ImageHeader& image, int axis) {
  if (unit.empty()) return 1;
  const AxisScale scale = image.scale_of(axis);
  if (scale.step == 0 || image.is_print_size) {
    reject("the width is in {}, but the image has no pixel size along axis {}{}; give the width in pixels",
           unit, axis, image.is_print_size ? ", only one for printing" : "");
  }
  const std::optional<double> factor = unit_factor(scale.unit, unit);
  if (!factor) {
    reject("the width is in {}, but the image's pixel size along axis {} {}; give the width in pixels", unit,
           axis, scale.unit.empty() ? "has no unit" : "is in " + scale.unit);
  }
  return scale.step * *factor;
}

/// A box has whole pixels, and at least one.
double in_pixels(std::string_view name, double size, double step) {
  return name == "box" ? std::max(1.0, std::round(size / step)) : size / step;
}

}  // namespace

bool is_built_in(const std::string& argument) {
  const std::string name = name_in(argument);
  std::error_code ignored;
  return (name == "gaussian" || name == "disk" || name == "box" || name == "widefield") &&
         !std::filesystem::exists(argument, ignored);
}

BuiltIn::BuiltIn(std::string_view text) : name_(name_in(text)) {
  const std::string_view list = trimmed(text.substr(name_.size()), ": ");
  if (name_ == "widefield") {
    optics_.emplace(list);
    return;
  }
  for (const std::string_view piece : split(list, ",")) {
    const std::string_view item = trimmed(piece, " +");
    const auto [size, unit, start] = parse_length(item);
    const bool is_bad_box = name_ == "box" && (size == 0 || (unit.empty() && size != std::floor(size)));
    if (!std::isfinite(size) || size < 0 || is_bad_box)
      reject("the width is {}; expected {}", item.empty() ? "missing" : excerpt(item), expectation_of(name_));
    if (!unit.empty() && !unit_factor(unit, unit))
      reject("unknown unit '{}'; expected one such as nm, um, mm or arcsec, or none for pixels",
             excerpt(unit));
    widths_.push_back({size, unit});
  }
  const auto has_unit = [](const Width& width) { return !width.unit.empty(); };
  const auto is_bare = [](const Width& width) { return width.unit.empty() && width.size != 0; };
  if (std::ranges::any_of(widths_, has_unit) && std::ranges::any_of(widths_, is_bare))
    reject("only some of the widths have a unit; expected one on each, or on none");
  if (std::ranges::any_of(widths_, has_unit)) return;
  for (const Width& width : widths_) std::ignore = make({width.size}, {1});
}

kernels::Kernel BuiltIn::make(const std::vector<double>& sizes, const std::vector<double>& steps) const {
  if (name_ == "gaussian") return kernels::gaussian(sizes, {.spacing = steps});
  if (name_ == "disk") return kernels::disk(sizes, steps);
  std::vector<std::int64_t> widths;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const double pixels = in_pixels(name_, sizes[axis], steps[axis]);
    if (!(pixels <= 0x1p24)) reject("the kernel would be {:g} taps wide; the limit is 2^24", pixels);
    widths.push_back(static_cast<std::int64_t>(pixels));
  }
  return kernels::box(widths);
}

BuiltIn::Fitted BuiltIn::fitted_to(const ImageHeader& image, const std::vector<int>& axes,
                                   std::optional<std::size_t> channel) const {
  if (axes.empty())
    reject("the image has no spatial axis for a built-in kernel to span; name some with --axes");
  if (!channel && channel_count() > 1)
    reject("{} wavelengths were given; expected one, since only deconvolve takes one for each channel",
           channel_count());
  if (optics_) {
    const kernels::WidefieldOptions options = optics_->options_for(image, axes, channel.value_or(0));
    return {kernels::widefield(options), options.spacing.values, optics_->describe(options)};
  }
  if (widths_.size() != 1 && widths_.size() != axes.size()) {
    reject("{} widths were given, but the filtered axes are {}; expected one for each, or one for all",
           widths_.size(), fmt::join(axes, ","));
  }
  std::vector<double> sizes;
  std::vector<double> steps;
  std::vector<double> pixels;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const Width& width = widths_[widths_.size() == 1 ? 0 : index];
    // A single plane often has no thickness, and nothing lies beside it to be mixed in.
    const bool is_flat = !width.unit.empty() && image.shape[axes[index]] == 1 && axes.size() > 1 &&
                         image.scale_of(axes[index]).step == 0;
    sizes.push_back(is_flat ? 0 : width.size);
    steps.push_back(sizes.back() == 0 ? 1 : step_in(width.unit, image, axes[index]));
    pixels.push_back(in_pixels(name_, sizes.back(), steps.back()));
  }
  return {make(sizes, steps), pixels,
          fmt::format("{} of {:.6g} pixels along axes {}", name_, fmt::join(pixels, ", "),
                      fmt::join(axes, ", "))};
}

}  // namespace faltung::io
