#include "io/kernel/optics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/kernel/lengths.hpp"
#include "io/text.hpp"
#include "io/units.hpp"
#include "ops/convolve/kernels/widefield.hpp"

namespace faltung::io {
namespace {

constexpr std::string_view example = "widefield:na=1.4,wavelength=520nm,index=1.515";

/// A value without a name continues the list before it.
std::map<std::string, std::string> settings_in(std::string_view text) {
  std::map<std::string, std::string> settings;
  std::string name;
  for (const std::string_view item : words_of(text, ",")) {
    const std::size_t sign = item.find('=');
    if (sign == std::string_view::npos) {
      if (name.empty()) reject("the value {} has no name; expected the form {}", excerpt(item), example);
      settings[name] += fmt::format(",{}", item);
      continue;
    }
    name = lower_case(trimmed(item.substr(0, sign)));
    if (name != "na" && name != "wavelength" && name != "index" && name != "spacing" && name != "size")
      reject("unknown setting '{}'; expected na, wavelength, index, spacing or size", excerpt(name));
    if (!settings.emplace(name, item.substr(sign + 1)).second) reject("{} is given twice", name);
  }
  for (const char* needed : {"na", "wavelength", "index"}) {
    if (!settings.contains(needed)) reject("{} is missing; expected the form {}", needed, example);
  }
  return settings;
}

template <class Number>
Number number_in(std::string_view name, std::string_view text) {
  const std::optional<Number> number = parse_number<Number>(trimmed(text));
  if (!number)
    reject("{} is '{}'; expected a {}number", name, excerpt(text),
           std::is_integral_v<Number> ? "whole " : "");
  return *number;
}

std::vector<double> nanometres_in(std::string_view name, std::string_view list) {
  std::vector<double> values;
  for (const AxisScale& length : parse_lengths(name, list)) {
    const std::optional<double> factor = unit_factor(length.unit, "nm");
    if (!factor)
      reject("{} is {}; expected a unit of length after it, such as nm or um", name, excerpt(list));
    values.push_back(length.step * *factor);
  }
  return values;
}

template <class T>
T entry_for(std::string_view name, const std::vector<T>& list, std::size_t rank, std::size_t index) {
  if (list.size() != 1 && list.size() != rank)
    reject("{} has {} values, but the PSF spans {} axes; expected as many, or one for all", name, list.size(),
           rank);
  return list[list.size() == 1 ? 0 : index];
}

}  // namespace

Optics::Optics(std::string_view settings) {
  const std::map<std::string, std::string> given = settings_in(settings);
  na_ = number_in<double>("na", given.at("na"));
  index_ = number_in<double>("index", given.at("index"));
  kernels::require_objective(na_, index_);
  wavelengths_ = nanometres_in("wavelength", given.at("wavelength"));
  for (const double wavelength : wavelengths_) {
    if (wavelength < 100 || wavelength > 20000)
      reject("the wavelength is {:g} nm; expected light of 100 nm to 20 um, so check its unit", wavelength);
  }
  if (given.contains("spacing")) spacing_ = nanometres_in("spacing", given.at("spacing"));
  if (!given.contains("size")) return;
  for (const std::string_view item : split(given.at("size"), ","))
    size_.push_back(number_in<std::int64_t>("size", item));
}

double Optics::step_along(const ImageHeader& image, const std::vector<int>& axes, std::size_t index) const {
  if (!spacing_.empty()) return entry_for("spacing", spacing_, axes.size(), index);
  const AxisScale scale = image.scale_of(axes[index]);
  const std::optional<double> factor = unit_factor(scale.unit, "nm");
  if (scale.step != 0 && factor && !image.is_print_size) return scale.step * *factor;
  // A single plane often has no thickness.
  if (index + 3 == axes.size() && image.shape[axes[index]] == 1) return step_along(image, axes, index + 1);
  reject(
      "the image has no voxel size in a unit of length along axis {}; add it, as in ,spacing={}100nm,100nm",
      axes[index], axes.size() == 3 ? "250nm," : "");
}

kernels::WidefieldOptions Optics::options_for(const ImageHeader& image, const std::vector<int>& axes,
                                              std::size_t channel) const {
  std::vector<double> steps;
  std::vector<std::int64_t> size;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const bool is_axial = index + 3 == axes.size();
    if (axes.size() <= 3 && !is_axial && image.axis_name(axes[index]) == 'Z')
      reject("axis {} is Z, but a wide-field PSF has the axes z, y, x or y, x in that order", axes[index]);
    steps.push_back(step_along(image, axes, index));
    const bool is_one_plane = is_axial && image.shape[axes[index]] == 1;
    size.push_back(size_.empty() ? std::int64_t{is_one_plane} : entry_for("size", size_, axes.size(), index));
  }
  kernels::WidefieldOptions options{na_, std::ranges::max(wavelengths_), index_, steps, size};
  options.size = kernels::widefield(options).shape(axes.size());
  options.wavelength = wavelengths_[channel];
  return options;
}

std::string Optics::describe(const kernels::WidefieldOptions& options) const {
  return fmt::format("widefield of {} taps for NA {:g}, index {:g}, light of {:g} nm and voxels of {:.6g} nm",
                     to_string(options.size.values), na_, index_, fmt::join(wavelengths_, ", "),
                     fmt::join(options.spacing.values, " x "));
}

}  // namespace faltung::io
