#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/resolution.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

constexpr std::array size_keys{"unit", "xunit", "yunit", "zunit", "spacing"};
constexpr std::array function_keys{"cf", "c0", "c1", "c2", "c3", "c4", "zeroclip", "vunit"};

bool is_subsequence(std::string_view part, std::string_view whole) {
  for (const char letter : whole) {
    if (part.starts_with(letter)) part.remove_prefix(1);
  }
  return part.empty();
}

std::string text_of(double number) { return fmt::format("{:.15g}", number + 0.0); }

void write_sizes(Properties& properties, Tags& tags, const ImageHeader& header) {
  for (const char* key : size_keys) properties.erase(key);
  const AxisScale x = scale_of(header, 'X');
  // ImageJ takes the resolution in its own unit, and ITK in the tag's, which cannot be millimetres.
  const std::string unit = x.unit == "mm" && metadata_of(header) == nullptr ? "cm" : x.unit;
  if (!unit.empty()) properties["unit"] = unit;
  tags.erase({TIFFTAG_XPOSITION, TIFFTAG_YPOSITION});
  tags.set_short(TIFFTAG_RESOLUTIONUNIT, unit == "cm"     ? RESUNIT_CENTIMETER
                                         : unit == "inch" ? RESUNIT_INCH
                                                          : RESUNIT_NONE);
  for (const char name : {'X', 'Y', 'Z'}) {
    if (header.axes.find(name) == std::string::npos) continue;
    // Most readers know one unit only.
    const AxisScale scale = in_unit(scale_of(header, name), unit).value_or(scale_of(header, name));
    if (scale.unit != unit)
      properties[lower_case({&name, 1}) + "unit"] = scale.unit.empty() ? "pixel" : scale.unit;
    if (name == 'Z' && scale.step > 0) properties["spacing"] = text_of(scale.step);
    if (name != 'Z') set_step(tags, name == 'X' ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION, scale.step);
  }
}

void write_interval(Properties& properties, const AxisScale& time) {
  properties.erase("finterval");
  properties.erase("tunit");
  if (time.step > 0) properties["finterval"] = text_of(time.step);
  if (time.step > 0 && time.unit != "s") properties["tunit"] = time.unit;
}

/// An origin counts pixels, so it also moves where nothing is calibrated.
void write_origins(Properties& properties, const ImageHeader& header) {
  for (const auto& [name, key] : {std::pair{'X', "xorigin"}, {'Y', "yorigin"}, {'Z', "zorigin"}}) {
    const AxisScale scale = scale_of(header, name);
    const auto offset = static_cast<double>(offset_of(header, name));
    if (scale.start && scale.step > 0) {
      properties[key] = text_of(-*scale.start / scale.step);
    } else if (offset != 0) {
      properties[key] = text_of(finite_number(properties[key]).value_or(0) - offset);
    }
  }
}

/// ImageJ shows the unit of unsigned values only with a function. It gives int16 one of its own.
void write_function(Properties& properties, const ImageHeader& header, const Movement& movement) {
  const bool keeps_meaning =
      movement.keeps_numbers && (header.type == metadata_of(header)->type || !header.unfilterable.empty());
  if (keeps_meaning && (properties.contains("cf") || properties.contains("vunit"))) return;
  for (const char* key : function_keys) properties.erase(key);
  if (header.value_unit.empty()) return;
  properties["vunit"] = header.value_unit;
  const bool is_unsigned = header.type == ElementType::uint8 || header.type == ElementType::uint16;
  if (is_unsigned && header.map.is_identity()) properties.insert({{"cf", "0"}, {"c0", "0"}, {"c1", "1"}});
}

void erase_range(Properties& properties, const Movement& movement) {
  if (movement.keeps_numbers) return;
  properties.erase("min");
  properties.erase("max");
}

}  // namespace

Properties other_imagej_properties(Properties properties, const ImageHeader& header) {
  erase_range(properties, movement_of(header));
  if (header.axes.find('T') != std::string::npos) write_interval(properties, {});
  for (const char* key : size_keys) properties.erase(key);
  for (const char* key : function_keys) properties.erase(key);
  for (const char* key : {"xorigin", "yorigin", "zorigin", "order"}) properties.erase(key);
  return properties;
}

std::optional<ImageHeader> as_imagej(ImageHeader header, const Properties& properties) {
  const std::string allowed = imagej_axes(properties) + "YXS";
  const auto rename = [&](char from, char to) {
    if (header.axes.find(to) == std::string::npos) std::ranges::replace(header.axes, from, to);
  };
  rename('Q', 'Z');
  rename('R', 'T');
  if (header.axes.find("YX") == std::string::npos || !is_subsequence(header.axes, allowed)) return {};
  return header;
}

void write_imagej_calibration(Properties& properties, Tags& tags, const ImageHeader& header) {
  // What the source says is kept to the letter while it is right.
  ImageHeader read{.shape = header.shape, .type = header.type, .axes = header.axes};
  calibrate(read, {.dialect = Dialect::imagej, .properties = properties, .tags = tags}, nullptr);
  const auto has_step = [&](char name) {
    const auto [wanted, given] = std::pair{scale_of(header, name), scale_of(read, name)};
    return is_equivalent({wanted.step, wanted.unit}, {given.step, given.unit}) ||
           wanted.step + given.step == 0;
  };
  const bool names_unit = properties.contains("unit") || scale_of(header, 'X').unit.empty() ||
                          metadata_of(header) == nullptr || metadata_of(header)->dialect == Dialect::imagej;
  if (!has_step('X') || !has_step('Y') || !has_step('Z') || !names_unit)
    write_sizes(properties, tags, header);
  if (!has_step('T')) write_interval(properties, scale_of(header, 'T'));
  write_origins(properties, header);
  const Movement movement = movement_of(header);
  write_function(properties, header, movement);
  erase_range(properties, movement);
}

std::string describe_imagej(const ImageHeader& header, const Properties& properties) {
  const auto [channels, slices, frames] =
      std::array{extent_of(header, 'C'), extent_of(header, 'Z'), extent_of(header, 'T')};
  std::string text =
      fmt::format("ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\n",
                  channels * slices * frames, channels, slices, frames);
  for (const auto& [key, value] : properties) {
    std::string line = fmt::format("{}={}", key, value);
    std::ranges::replace_if(line, is_control, ' ');
    text += line + '\n';
  }
  return text;
}

}  // namespace faltung::io::tiff
