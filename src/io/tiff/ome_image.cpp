/// Writes one Image of OME-XML, and changes in it only what has to change.

#include <fmt/core.h>

#include <algorithm>

#include "io/box.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/ome.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

std::string text_of(double number) { return fmt::format("{:.15g}", number); }

std::optional<std::string> pixel_type(ElementType type) {
  using enum ElementType;
  if (type == int64 || type == uint64 || type == float16) return {};
  if (type == float32) return "float";
  if (type == float64) return "double";
  if (type == complex64) return "complex";
  if (type == complex128) return "double-complex";
  return type == boolean ? "bit" : std::string(name_of(type));
}

/// Fastest first, with the axes that the image lacks last.
std::optional<std::string> dimension_order(std::string axes) {
  if (axes.ends_with("YXS") || axes.ends_with("SYX")) axes.erase(axes.rfind('S'), 1);
  std::string order(axes.rbegin(), axes.rend());
  for (const char name : {'Z', 'C', 'T'}) {
    if (order.find(name) == std::string::npos) order += name;
  }
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) return {};
  return order;
}

/// OME's spelling, if the unit suits the axis.
std::optional<std::string> spelling_of(const std::string& unit, const OmeAxis& axis) {
  if (unit.empty() && axis.name != 'T') return "reference frame";
  if (!unit_factor(unit, axis.unit)) return {};
  if (unit.starts_with('u')) return "\u00b5" + unit.substr(1);
  return unit == "Angstrom" ? "\u00c5" : unit == "inch" ? "in" : unit;
}

void set_quantity(Element& element, const std::string& key, double value, const std::string& unit) {
  element.set(key, text_of(value));
  element.set(key + "Unit", unit);
}

std::vector<Element> take_all(Element& pixels, std::string_view name) {
  const auto taken =
      std::ranges::stable_partition(pixels.children, [&](const Element& child) { return !child.is(name); });
  std::vector<Element> elements(std::move_iterator(taken.begin()), std::move_iterator(taken.end()));
  pixels.children.erase(taken.begin(), taken.end());
  return elements;
}

void write_channels(Element& pixels, const ImageHeader& header, std::int64_t first_page) {
  const bool keeps_channels =
      offset_of(header, 'C') == 0 &&
      pixels.get("SizeC") == std::to_string(extent_of(header, 'C') * extent_of(header, 'S'));
  if (keeps_channels && pixels.find("Channel") != nullptr) return;
  take_all(pixels, "Channel");
  for (std::int64_t index = 0; index < extent_of(header, 'C'); ++index) {
    Element channel = pixels.relative("Channel");
    channel.set("ID", fmt::format("Channel:page{}:{}", first_page, index));
    channel.set("SamplesPerPixel", std::to_string(extent_of(header, 'S')));
    pixels.children.push_back(channel);
  }
}

void write_sizes(Element& pixels, const ImageHeader& header, const Movement& movement) {
  if (!movement.keeps_grid || !pixels.has("DimensionOrder"))
    pixels.set("DimensionOrder", *dimension_order(header.axes));
  if (!movement.keeps_numbers || pixels.get("Type") != pixel_type(header.type))
    pixels.unset("SignificantBits");
  pixels.set("Type", *pixel_type(header.type));
  for (const char name : {'X', 'Y', 'Z', 'C', 'T'}) {
    pixels.set(std::string("Size") + name,
               std::to_string(extent_of(header, name) * (name == 'C' ? extent_of(header, 'S') : 1)));
  }
  if (pixels.has("Interleaved")) pixels.set("Interleaved", header.axes.ends_with('S') ? "true" : "false");
  for (const OmeAxis& axis : ome_axes) {
    const AxisScale scale = scale_of(header, axis.name);
    const std::optional<std::string> unit = spelling_of(scale.unit, axis);
    const AxisScale given{finite_number(pixels.get(axis.step)).value_or(0), unit_of(pixels, axis.step, axis)};
    if (scale.step > 0 && unit && !header.is_print_size && !is_equivalent({scale.step, scale.unit}, given))
      set_quantity(pixels, axis.step, scale.step, *unit);
  }
}

/// Returns whether the plane is still in the image.
bool move_plane(Element& plane, const ImageHeader& header) {
  for (const OmeAxis& axis : ome_axes) {
    const AxisScale scale = scale_of(header, axis.name);
    const std::optional<double> position = finite_number(plane.get(axis.position));
    const std::optional<AxisScale> step = in_unit(scale, unit_of(plane, axis.position, axis));
    const auto offset = static_cast<double>(offset_of(header, axis.name));
    if ((axis.name == 'X' || axis.name == 'Y') && position && step && offset != 0)
      plane.set(axis.position, text_of(*position + offset * step->step));
  }
  return std::ranges::all_of(std::string_view("ZCT"), [&](char name) {
    const std::string key = std::string("The") + name;
    const double index =
        finite_number(plane.get(key)).value_or(0) - static_cast<double>(offset_of(header, name));
    if (offset_of(header, name) != 0) plane.set(key, text_of(index));
    return index >= 0 && index < static_cast<double>(extent_of(header, name));
  });
}

/// For an image that has a position and no planes yet.
std::vector<Element> new_planes(const Element& pixels, const ImageHeader& header) {
  std::vector<Element> planes;
  const auto has_start = [&](const OmeAxis& axis) {
    const AxisScale scale = scale_of(header, axis.name);
    return scale.start && spelling_of(scale.unit, axis) && !header.is_print_size;
  };
  if (std::ranges::none_of(ome_axes, has_start)) return planes;
  const Shape outer(
      header.shape.begin(),
      header.shape.begin() + static_cast<std::ptrdiff_t>(page_axes_of(header.shape, header.axes).outer));
  for_each_index(outer, [&](const Shape& index) {
    const auto index_along = [&](char name) {
      return header.axes.find(name) < index.size() ? index[header.axes.find(name)] : 0;
    };
    Element& plane = planes.emplace_back(pixels.relative("Plane"));
    for (const char name : {'Z', 'C', 'T'})
      plane.set(std::string("The") + name, std::to_string(index_along(name)));
    for (const OmeAxis& axis : ome_axes) {
      const AxisScale scale = scale_of(header, axis.name);
      const auto steps = static_cast<double>(index_along(axis.name));
      if (has_start(axis) && (scale.step > 0 || steps == 0))
        set_quantity(plane, axis.position, *scale.start + steps * scale.step, *spelling_of(scale.unit, axis));
    }
  });
  return planes;
}

}  // namespace

std::optional<ImageHeader> as_ome(ImageHeader header) {
  if (header.axes.empty() && header.shape.size() <= 5)
    header.axes = std::string("TCZYX").substr(5 - header.shape.size());
  const auto rename = [&](char from, std::string_view choices) {
    const std::size_t free = choices.find_first_not_of(header.axes);
    if (free != std::string_view::npos) std::ranges::replace(header.axes, from, choices[free]);
  };
  const TiffMetadata* const source = metadata_of(header);
  rename('Q', "Z");
  rename('I', "Z");
  rename('R', source != nullptr && source->ome ? "Z" : "TC");
  if (!dimension_order(header.axes) || !pixel_type(header.type)) return {};
  return header;
}

void write_ome_image(Element& image, const ImageHeader& header, std::int64_t first_page) {
  if (image.find("Pixels") == nullptr) {
    image.children.push_back(image.relative("Pixels"));
    image.children.back().set("ID", fmt::format("Pixels:page{}", first_page));
  }
  if (!header.name.empty()) image.set("Name", header.name);
  Element& pixels = *image.find("Pixels");
  const Movement movement = movement_of(header);
  std::vector<Element> planes = take_all(pixels, "Plane");
  for (const char* name : {"TiffData", "BinData", "MetadataOnly"}) take_all(pixels, name);
  write_channels(pixels, header, first_page);
  write_sizes(pixels, header, movement);

  Element run = pixels.relative("TiffData");
  run.attributes = {{"IFD", std::to_string(first_page)},
                    {"PlaneCount", std::to_string(page_count(header.shape, header.axes))}};
  pixels.children.push_back(run);
  if (planes.empty()) std::ranges::move(new_planes(pixels, header), std::back_inserter(pixels.children));
  for (Element& plane : planes) {
    if (!movement.keeps_samples) take_all(plane, "HashSHA1");
    if (move_plane(plane, header)) pixels.children.push_back(std::move(plane));
  }
}

}  // namespace faltung::io::tiff
