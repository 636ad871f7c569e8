#include "io/tiff/imagej.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/resolution.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

constexpr double straight_line = 0;
constexpr double no_function = 20;

Properties all_properties(const std::string& description) {
  Properties properties;
  for (const std::string_view line : words_of(description, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      properties.emplace(line.substr(0, equals), trimmed(line.substr(equals + 1)));
  }
  return properties;
}

std::string text_of(const Properties& properties, const std::string& key, const std::string& otherwise = "") {
  return properties.contains(key) ? properties.at(key) : otherwise;
}

std::int64_t count_of(const Properties& properties, const std::string& key) {
  const std::string text = text_of(properties, key, "1");
  const auto count = parse_number<std::int64_t>(text);
  if (!count || *count < 1) reject("the ImageJ description has {}={}; expected a count", key, excerpt(text));
  return *count;
}

AxisScale spatial_scale(const TiffMetadata& metadata, char axis) {
  const Properties& properties = metadata.properties;
  const std::string letter = lower_case({&axis, 1});
  std::string unit = canonical_unit(text_of(properties, letter + "unit", text_of(properties, "unit")));
  const bool counts_pixels = unit.empty() || unit.starts_with("pixel");
  // ImageJ leaves out a spacing of 1.
  const double step = axis == 'Z'
                          ? std::abs(finite_number(text_of(properties, "spacing", "1")).value_or(0))
                          : step_in(metadata.tags, axis == 'X' ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION);
  // Without a unit, rows and columns are as in any other TIFF file.
  if (counts_pixels && (axis != 'Z' || step == 1)) return {};
  if (counts_pixels) unit.clear();
  if (unit == "inch" && std::abs(step * 72 - 1) < 1e-6) return {};
  AxisScale scale{step, unit};
  const std::optional<double> origin = finite_number(text_of(properties, letter + "origin"));
  if (origin && step > 0 && !(axis == 'Y' && text_of(properties, "inverty") == "true"))
    scale.start = 0 - *origin * step;
  return scale;
}

/// ImageJ has functions for grey images of 8 and 16 bits only.
void read_function(ImageHeader& header, const Properties& properties) {
  for (const char* key : {"cf", "c0", "c1"}) {
    const std::string text = text_of(properties, key, "0");
    if (!parse_number<double>(text))
      reject("the ImageJ description has {}={}; expected a number", key, excerpt(text));
  }
  const std::string unit = text_of(properties, "vunit");
  if (!unit.empty() && lower_case(unit) != "gray value") header.value_unit = unit;
  const double function = finite_number(text_of(properties, "cf")).value_or(no_function);
  const bool is_signed = header.type == ElementType::int16;
  if (function == no_function ||
      !(is_signed || header.type == ElementType::uint8 || header.type == ElementType::uint16))
    return;
  const std::optional<double> slope = finite_number(text_of(properties, "c1"));
  std::optional<double> offset = finite_number(text_of(properties, "c0"));
  if (function == straight_line && (!offset || slope.value_or(0) == 0)) return;
  if (function != straight_line ||
      (text_of(properties, "zeroclip") == "true" && std::min(*offset, *slope) < 0)) {
    header.unfilterable = curved_calibration;
    header.value_unit.clear();
    return;
  }
  // It adds 32768 to signed samples before it applies the function.
  header.map = {*slope, *offset + (is_signed ? 32768 * *slope : 0)};
}

}  // namespace

Properties imagej_properties(const std::string& description) {
  Properties properties = all_properties(description);
  for (const char* key :
       {"ImageJ", "SCIFIO", "hyperstack", "images", "frames", "slices", "channels", record_key})
    properties.erase(key);
  return properties;
}

std::string imagej_axes(const Properties& properties) {
  std::string order = text_of(properties, "order");
  if (!std::ranges::is_permutation(order, std::string_view("czt"))) order = "czt";
  std::string names;
  for (const char letter : order) names.insert(names.begin(), static_cast<char>(letter - 'a' + 'A'));
  return names;
}

std::optional<Series> read_imagej(const std::string& description, std::span<const Page> alike,
                                  std::int64_t room) {
  const Properties properties = all_properties(description);
  const PageShape& page = alike.front().shape;
  if (page.depth > 1) return {};
  const std::string names = imagej_axes(properties);
  const std::int64_t images = count_of(properties, "images");
  Shape extents;
  for (const char name : names)
    extents.push_back(count_of(properties, name == 'T' ? "frames" : name == 'Z' ? "slices" : "channels"));
  std::int64_t& channels = extents[names.find('C')];
  if (page.samples == channels && element_count(extents) > std::ssize(alike)) channels = 1;
  if (element_count(extents) == 1) extents[names.find('Z')] = std::max(images, std::ssize(alike));
  const std::int64_t count = element_count(extents);
  const std::int64_t held = std::min(count, std::ssize(alike));
  const bool is_one_run = count > 1 && held == 1 && count <= room;

  const bool has_stopped = held < count && !is_one_run;
  const std::vector<Page> planes(alike.begin(), alike.begin() + held);
  Series series = !has_stopped || shorten(extents, count, held) ? series_of(extents, names, planes)
                                                                : series_of({held}, "R", planes);
  if (has_stopped) series.note = note_on_stop(count, held);
  series.single_directory = is_one_run;
  series.metadata.dialect = Dialect::imagej;
  series.metadata.properties = imagej_properties(description);
  series.metadata.record = text_of(properties, record_key);
  return series;
}

void read_imagej_calibration(ImageHeader& header, const TiffMetadata& metadata) {
  const Properties& properties = metadata.properties;
  for (std::size_t axis = 0; axis < header.axes.size(); ++axis) {
    const char name = header.axes[axis];
    AxisScale scale;
    if (name == 'X' || name == 'Y' || name == 'Z') scale = spatial_scale(metadata, name);
    if (name == 'T')
      scale = {finite_number(text_of(properties, "finterval")).value_or(0),
               canonical_unit(text_of(properties, "tunit", "s"))};
    if (scale.step > 0) header.scales[axis] = scale;
  }
  read_function(header, properties);
}

}  // namespace faltung::io::tiff
