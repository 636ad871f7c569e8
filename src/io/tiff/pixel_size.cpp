#include "io/tiff/pixel_size.hpp"

#include <tiff.h>

#include "io/medical/grid.hpp"
#include "io/text.hpp"

namespace faltung::io::tiff {
namespace {

std::string property(const TiffMetadata& metadata, const std::string& key,
                     const std::string& otherwise = "") {
  const auto found = metadata.properties.find(key);
  return found == metadata.properties.end() ? otherwise : found->second;
}

std::optional<double> in_millimetres(std::optional<double> size, std::string_view unit) {
  const std::optional<double> factor = millimetres_in(unit);
  return size && factor ? std::optional(*size * *factor) : std::nullopt;
}

}  // namespace

std::optional<double> pixel_size(const TiffMetadata& metadata, char axis) {
  if (metadata.dialect == TiffMetadata::Dialect::ome) {
    const std::string key = std::string("PhysicalSize") + axis;
    return in_millimetres(parse_number<double>(property(metadata, key)),
                          property(metadata, key + "Unit", "um"));
  }
  if (metadata.dialect != TiffMetadata::Dialect::imagej) return {};
  const std::string unit = property(metadata, lower_case({&axis, 1}) + "unit", property(metadata, "unit"));
  if (axis == 'Z') return in_millimetres(parse_number<double>(property(metadata, "spacing", "1")), unit);
  const auto resolution = metadata.tags.find(axis == 'X' ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION);
  if (resolution == metadata.tags.end()) return {};
  return in_millimetres(1.0 / std::get<float>(resolution->second), unit);
}

}  // namespace faltung::io::tiff
