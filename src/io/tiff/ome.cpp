#include "io/tiff/ome.hpp"

#include <algorithm>
#include <functional>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

using Annotations = std::map<std::string, const Element*>;

std::int64_t count_of(const Element& element, const std::string& key, std::int64_t otherwise) {
  if (!element.has(key)) return otherwise;
  const auto count = parse_number<std::uint32_t>(element.get(key));
  if (!count) reject("the OME-XML has {}=\"{}\"; expected a count", key, excerpt(element.get(key)));
  return *count;
}

/// Z, C and T, slowest first.
std::string outer_axes(const std::string& order) {
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) {
    reject("the OME-XML has DimensionOrder=\"{}\"; expected one such as XYZCT", excerpt(order));
  }
  return {order.rbegin(), order.rend() - 2};
}

std::string id_in(const Element& file) { return std::string(trimmed(file.text, " \t\r\n")); }

/// The UUID by which TiffData elements mean this file. Where the document omits it, the file's name tells,
/// and after a renaming the first one is taken.
std::string own_id(const Element& root, const std::string& file_name) {
  std::string id = root.get("UUID");
  if (!id.empty()) return id;
  for (const Element* image : root.all("Image")) {
    if (image->find("Pixels") == nullptr) continue;
    for (const Element* run : image->find("Pixels")->all("TiffData")) {
      const Element* const file = run->find("UUID");
      if (file != nullptr && (id.empty() || file->get("FileName") == file_name)) id = id_in(*file);
    }
  }
  return id;
}

/// Fills in the planes that the runs place in this file. Others keep the position 0.
std::vector<Page> find_planes(const std::vector<const Element*>& runs, const std::vector<Page>& pages,
                              const std::string& names, const Shape& extents) {
  const std::int64_t count = std::min(element_count(extents), std::ssize(pages));
  std::vector<Page> planes(count);
  for (const Element* run : runs) {
    std::int64_t plane = 0;
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      plane = plane * extents[axis] +
              std::min(count_of(*run, std::string("First") + names[axis], 0), extents[axis]);
    }
    std::int64_t page = count_of(*run, "IFD", 0);
    std::int64_t left =
        count_of(*run, "PlaneCount", count_of(*run, "NumPlanes", run->has("IFD") ? 1 : count));
    while (left-- > 0 && plane < count && page < std::ssize(pages)) planes[plane++] = pages[page++];
  }
  return planes;
}

Series series_in(const Element& pixels, const std::vector<const Element*>& runs,
                 const std::vector<Page>& pages) {
  const std::string names = outer_axes(pixels.get("DimensionOrder"));
  Shape extents;
  for (const char name : names) extents.push_back(count_of(pixels, std::string("Size") + name, 1));
  const Page& first = pages[std::min(count_of(*runs.front(), "IFD", 0), std::ssize(pages) - 1)];
  std::int64_t& channels = extents[names.find('C')];
  if (channels % first.shape.samples == 0) channels /= first.shape.samples;

  std::vector<Page> planes = find_planes(runs, pages, names, extents);
  const auto is_held = [](const Page& plane) { return plane.position != 0; };
  const bool has_no_holes =
      std::ranges::is_partitioned(planes, is_held) && runs.size() >= pixels.all("TiffData").size();
  std::erase_if(planes, std::not_fn(is_held));
  const std::int64_t claimed = element_count(extents);
  const std::int64_t held = std::ssize(planes);
  const bool has_stopped = has_no_holes && held > 1 && held < claimed && shorten(extents, claimed, held);
  std::string refusal;
  if (held == 0 || held != element_count(extents)) {
    refusal = fmt::format(
        "the OME-XML claims {} planes, but the file has {}; a set of several files is not supported", claimed,
        held);
  } else if (std::ranges::count(planes, first.shape, &Page::shape) != std::ssize(planes) ||
             first.shape.depth > 1) {
    refusal = "the planes of the OME image differ in size or type, or are volumes";
  }
  if (planes.empty()) planes.push_back(first);
  Series series = series_of(extents, names, std::move(planes));
  series.refusal = refusal;
  if (has_stopped) series.note = note_on_stop(claimed, held);
  return series;
}

TiffMetadata::Properties pairs_in(const Element& value) {
  TiffMetadata::Properties pairs;
  for (const Element* pair : value.all("M")) pairs[pair->get("K")] = pair->text;
  return pairs;
}

void read_annotations(Series& series, const Element& image, const Annotations& annotations) {
  for (const Element* reference : image.all("AnnotationRef")) {
    const auto found = annotations.find(reference->get("ID"));
    const Element* const value = found == annotations.end() ? nullptr : found->second->find("Value");
    if (value == nullptr) continue;
    const std::string space = found->second->get("Namespace");
    if (space == record_key) series.metadata.record = pairs_in(*value)["calibration"];
    if (space == imagej_annotation) series.metadata.properties = pairs_in(*value);
    // Angles, phases or tiles alternate along such a Z, so it is no line in space.
    const Element* const modulo = value->find("Modulo");
    if (modulo != nullptr && modulo->find("ModuloAlongZ") != nullptr)
      std::ranges::replace(series.axes, 'Z', 'R');
  }
}

/// The position of index 0, if the planes give one and it grows along the axis.
std::optional<double> start_of(const Element& pixels, const OmeAxis& axis, const AxisScale& scale) {
  const std::string index_key = std::string("The") + axis.name;
  std::map<double, double> positions;
  for (const Element* plane : pixels.all("Plane")) {
    const std::optional<double> position = finite_number(plane->get(axis.position));
    if (!position) continue;
    const AxisScale given{0, unit_of(*plane, axis.position, axis), position};
    if (const std::optional<AxisScale> converted = in_unit(given, scale.unit))
      positions.emplace(finite_number(plane->get(index_key)).value_or(0), *converted->start);
  }
  if (positions.empty() || positions.rbegin()->second < positions.begin()->second) return {};
  return positions.begin()->second - positions.begin()->first * scale.step;
}

}  // namespace

std::string unit_of(const Element& element, const std::string& key, const OmeAxis& axis) {
  const std::string unit = element.has(key + "Unit") ? element.get(key + "Unit") : axis.unit;
  return unit == "pixel" || unit == "reference frame" ? "" : canonical_unit(unit);
}

std::vector<Series> read_ome(const std::string& description, const std::vector<Page>& pages,
                             const std::string& file_name) {
  const auto root = std::make_shared<const Element>(parse_xml(description, "the OME-XML"));
  const std::string id = own_id(*root, file_name);
  Annotations annotations;
  for (const Element* group : root->all("StructuredAnnotations")) {
    for (const Element& annotation : group->children) annotations[annotation.get("ID")] = &annotation;
  }
  const Element all_pages{"TiffData"};
  std::vector<Series> all;
  for (const Element* image : root->all("Image")) {
    const Element* const pixels = image->find("Pixels");
    if (pixels == nullptr) continue;
    std::vector<const Element*> runs = pixels->all("TiffData");
    if (runs.empty() && image == root->find("Image")) runs.push_back(&all_pages);
    std::erase_if(runs, [&](const Element* run) {
      return run->find("UUID") != nullptr && id_in(*run->find("UUID")) != id;
    });
    if (runs.empty()) continue;
    Series& series = all.emplace_back(series_in(*pixels, runs, pages));
    series.name = image->get("Name");
    series.metadata = {.dialect = Dialect::ome,
                       .ome = root,
                       .ome_image = static_cast<std::size_t>(image - root->children.data())};
    read_annotations(series, *image, annotations);
  }
  return all;
}

void read_ome_calibration(ImageHeader& header, const Element& image) {
  const Element& pixels = *image.find("Pixels");
  for (const OmeAxis& axis : ome_axes) {
    const std::size_t place = header.axes.find(axis.name);
    if (place == std::string::npos) continue;
    const AxisScale scale{finite_number(pixels.get(axis.step)).value_or(0), unit_of(pixels, axis.step, axis)};
    if (scale.step > 0) header.scales[place] = {scale.step, scale.unit, start_of(pixels, axis, scale)};
  }
}

}  // namespace faltung::io::tiff
