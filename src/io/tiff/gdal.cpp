#include "io/tiff/gdal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/private_tags.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::tiff {
namespace {

/// The sample that the text stands for. GDAL writes a float32 as a double near it, such as -3.4e38.
std::optional<double> nodata_in(const Tags& tags, ElementType type) {
  const std::optional<double> value =
      parse_number<double>(replaced(trimmed(tags.text(gdal_nodata)), ",", "."));
  if (!value || is_complex(type)) return {};
  alignas(double) std::array<std::byte, sizeof(double)> sample{};
  double stored = 0;
  convert_on_host(ConstView(&*value, {1}), View(sample.data(), type, {1}));
  convert_on_host(ConstView(sample.data(), type, {1}), View(&stored, {1}));
  return is_real_float(type) || stored == *value ? std::optional(stored) : std::nullopt;
}

void write_nodata(Tags& tags, const ImageHeader& header, const Movement& movement) {
  const std::optional<double> given = nodata_in(tags, header.type);
  if (!header.nodata) {
    if (given || !movement.keeps_numbers) tags.erase({gdal_nodata});
  } else if (std::isnan(*header.nodata)) {
    tags.set_text(gdal_nodata, "nan");
  } else if (given != header.nodata) {
    const double value = *header.nodata;
    tags.set_text(gdal_nodata,
                  is_integer(header.type) ? fmt::format("{:.0f}", value) : fmt::format("{}", value));
  }
}

/// Nothing where the tag is absent or no XML. GDAL then ignores it too.
std::optional<Element> document_in(const Tags& tags) {
  if (!tags.has(gdal_metadata)) return {};
  try {
    return parse_xml(as_utf8(tags.text(gdal_metadata)), "GDAL's metadata");
  } catch (const Error&) {
    return {};
  }
}

std::string role_of(const Element& item) { return lower_case(item.get("role")); }

/// The different texts that the bands have in this role.
std::set<std::string> texts_of(const Element& document, std::string_view role, std::int64_t bands) {
  std::set<std::string> texts;
  for (const Element& item : document.children) {
    if (role_of(item) != role) continue;
    texts.insert(item.text);
    --bands;
  }
  if (bands > 0) texts.insert("");
  return texts;
}

/// Nothing where the bands differ.
std::optional<double> number_of(const Element& document, std::string_view role, std::int64_t bands,
                                double otherwise) {
  std::set<double> numbers;
  for (const std::string& text : texts_of(document, role, bands))
    numbers.insert(finite_number(text).value_or(otherwise));
  return numbers.size() == 1 ? std::optional(*numbers.begin()) : std::nullopt;
}

}  // namespace

void read_gdal(ImageHeader& header, const Tags& tags) {
  header.nodata = nodata_in(tags, header.type);
  const std::optional<Element> document = document_in(tags);
  if (!document) return;
  const std::int64_t bands = extent_of(header, 'S');
  const std::set<std::string> units = texts_of(*document, "unittype", bands);
  const std::optional<double> scale = number_of(*document, "scale", bands, 1);
  const std::optional<double> offset = number_of(*document, "offset", bands, 0);
  if (!scale || !offset) {
    header.unfilterable = scales_of_bands;
    return;
  }
  if (*scale != 0) header.map = {*scale, *offset};
  if (units.size() == 1) header.value_unit = *units.begin();
}

void write_gdal(Tags& tags, const ImageHeader& header, const Movement& movement) {
  write_nodata(tags, header, movement);
  std::optional<Element> document = document_in(tags);
  if (!document) return;
  const bool keeps_bands =
      movement.plane != Movement::Plane::replaced &&
      std::ranges::count(header.changes.filtered, page_axes_of(header.shape, header.axes).samples) == 0;
  const auto is_stale = [&](const Element& item) {
    const std::string role = role_of(item);
    if (role == "scale" || role == "offset") return !movement.keeps_numbers;
    if (role == "unittype") return header.changes.unit;
    if (item.get("name").starts_with("STATISTICS_") || role == "rat") return !movement.keeps_numbers;
    if (item.get("domain") == "IMAGE_STRUCTURE") return true;
    return item.has("sample") && !keeps_bands;
  };
  if (std::erase_if(document->children, is_stale) > 0) tags.set_text(gdal_metadata, to_xml(*document));
  if (document->children.empty()) tags.erase({gdal_metadata});
}

}  // namespace faltung::io::tiff
