/// Gives each part of an output the tags and the descriptions of its first page.
///
/// ImageJ reads only its own description, and takes a page's last. So a lone calibrated image in a .tif of
/// another dialect gets ImageJ's as a second one, as in Micro-Manager's files.

#include <algorithm>

#include "core/fail.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/geotiff.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/page_tags.hpp"
#include "io/tiff/part.hpp"
#include "io/tiff/resolution.hpp"
#include "io/tiff/shaped.hpp"
#include "io/value_map.hpp"

namespace faltung::io::tiff {
namespace {

/// Other dialects have no place for ImageJ's function, so they get the values that it gives.
void apply_imagej_function(Part& part) {
  ImageHeader& header = part.header;
  if (header.unfilterable == curved_calibration && !header.changes.unit)
    reject("{}, and only its own files hold that; write .tif in ImageJ's order of axes, or .npy",
           curved_calibration);
  if (header.map.is_identity() || !part.inherited().properties.contains("cf")) return;
  if (!part.is_result())
    reject("an image that is only copied would lose ImageJ's calibration; give --image all");
  part.unmapped = header;
  header = with_map_applied(header);
}

/// Those of a second description in the source, or of the annotation that stands for it.
std::optional<Properties> second_properties(const Part& part) {
  const TiffMetadata& source = part.inherited();
  if (source.dialect == Dialect::imagej) return {};
  for (const std::string& text : source.tags.descriptions) {
    if (dialect_of(text) == Dialect::imagej) return imagej_properties(text);
  }
  const bool is_ome = source.dialect == Dialect::ome;
  if (is_ome && !source.properties.empty()) return source.properties;
  return (is_ome || part.is_foreign()) && is_calibrated(part.header) ? std::optional(Properties{})
                                                                     : std::nullopt;
}

/// The source's own entries as tifffile's.
Properties entries_of(const Part& part) {
  const TiffMetadata& source = part.inherited();
  if (source.dialect == Dialect::shaped) return source.properties;
  Properties entries = other_imagej_properties(source.properties, part.header);
  for (auto& entry : entries) entry.second = json_of(entry.second);
  if (source.ome && source.ome->find("Image") == &source.ome->children[source.ome_image])
    entries["source_ome_xml"] = json_of(to_xml(*source.ome));
  return entries;
}

void describe_as_imagej(Part& part, const ImageHeader& header, Properties properties) {
  write_imagej_calibration(properties, part.tags, header);
  const std::string record =
      record_of(header, {.dialect = Dialect::imagej, .properties = properties, .tags = part.tags}, nullptr);
  if (!record.empty() && part.dialect == Dialect::imagej) properties[record_key] = record;
  part.tags.descriptions.push_back(describe_imagej(header, properties));
}

/// Sets the resolution, and every description but OME's.
void describe(Part& part, bool may_have_second) {
  const ImageHeader& header = part.header;
  const std::optional<Properties> second = may_have_second ? second_properties(part) : std::nullopt;
  const std::optional<Properties> properties =
      part.dialect == Dialect::imagej ? part.inherited().properties : second;
  const std::optional<ImageHeader> renamed = properties ? as_imagej(header, *properties) : std::nullopt;
  const auto texts = std::ssize(part.tags.descriptions);
  if (renamed) describe_as_imagej(part, *renamed, *properties);
  if (!renamed && !is_georeferenced(part.tags)) write_resolution(part.tags, header);
  if (!part.tags.has(TIFFTAG_XRESOLUTION) && !part.tags.has(TIFFTAG_YRESOLUTION)) {
    part.tags.set_rational(TIFFTAG_XRESOLUTION, 1);
    part.tags.set_rational(TIFFTAG_YRESOLUTION, 1);
    part.tags.set_short(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
  }
  if (part.dialect != Dialect::shaped) return;
  Properties entries = entries_of(part);
  if (const std::string record = record_of(header, {.tags = part.tags}, nullptr); !record.empty())
    entries[record_key] = record;
  part.tags.descriptions.insert(part.tags.descriptions.begin() + texts, describe_shaped(header, entries));
}

/// The first page holds what the source's first did, also where a filter has cut that off.
Tags first_tags(const Part& part, const TiffFile* source) {
  Tags tags = part.inherited().tags;
  if (const Page* const page = part.origin(0); page != nullptr && page != &part.source->pages.front()) {
    Tags own = source->tags(*page);
    own.entries.merge(tags.entries);
    if (own.descriptions.empty()) own.descriptions = tags.descriptions;
    tags = std::move(own);
  }
  return carried_tags(std::move(tags), part.header);
}

void describe_part(Part& part, TiffFile* source, bool may_have_second) {
  if (!part.is_result()) {
    part.tags = source->tags(part.source->pages.front());
    if (part.dialect == part.inherited().dialect && part.dialect != Dialect::ome &&
        !part.source->single_directory)
      return;
    std::erase_if(part.tags.descriptions,
                  [](const std::string& text) { return dialect_of(text) != Dialect::plain; });
    part.load_header(source);
  }
  if (part.inherited().dialect == Dialect::imagej && part.dialect != Dialect::imagej)
    apply_imagej_function(part);
  if (part.is_result()) part.tags = first_tags(part, source);
  // Free text moves into the XML.
  if (part.dialect == Dialect::ome && part.inherited().dialect != Dialect::ome)
    part.tags.descriptions.clear();
  const double step = step_in(part.tags, TIFFTAG_XRESOLUTION);
  describe(part, may_have_second);
  part.has_new_resolution = step != step_in(part.tags, TIFFTAG_XRESOLUTION);
}

void describe_as_ome(const std::vector<Part*>& parts, bool has_source) {
  const Element* root = nullptr;
  for (const Part* part : parts) {
    if (part->inherited().ome) root = part->inherited().ome.get();
  }
  OmeDocument document(root);
  std::int64_t page = 0;
  for (const Part* part : parts) {
    if (part->dialect == Dialect::ome)
      document.add(*as_ome(part->header), {.dialect = Dialect::ome, .tags = part->tags}, page);
    if (part->is_foreign() && part->source != nullptr && part->source->metadata.ome)
      document.remove(part->source->metadata.ome_image);
    page += part->pages();
  }
  std::vector<std::string>& descriptions = parts.front()->tags.descriptions;
  std::erase_if(descriptions, [](const std::string& text) { return dialect_of(text) == Dialect::shaped; });
  descriptions.insert(descriptions.begin(), document.finish(has_source));
}

}  // namespace

void describe_parts(std::vector<Part>& parts, TiffFile* source, bool must_be_ome) {
  const std::vector<Part*> order = in_file_order(parts);
  choose_dialects(order, source, must_be_ome);
  for (Part* part : order) {
    const bool had_second = part->inherited().tags.descriptions.size() > 1;
    describe_part(*part, source, order.size() == 1 && (!must_be_ome || had_second));
  }
  if (std::ranges::count(order, Dialect::ome, &Part::dialect) > 0) describe_as_ome(order, source != nullptr);
}

}  // namespace faltung::io::tiff
