#include "io/tiff/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/tiff/colour.hpp"
#include "io/tiff/gdal.hpp"
#include "io/tiff/geotiff.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/private_tags.hpp"
#include "io/tiff/resolution.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {

ImageHeader header_of(TiffFile& file, const Series& series) {
  if (!series.refusal.empty()) reject("{}", series.refusal);
  const Page& first = series.pages.front();
  ImageHeader header{
      .shape = series.shape, .type = first.shape.type(), .axes = series.axes, .name = series.name};
  TiffMetadata metadata = series.metadata;
  metadata.tags = file.tags(first);
  if (series.model)
    metadata.tags.entries.merge(file.tags(*series.model, {gdal_metadata, gdal_nodata}).entries);
  calibrate(header, metadata, metadata.ome ? &metadata.ome->children[metadata.ome_image] : nullptr);
  read_colour(header, metadata, first.shape);
  if (series.has_mask) header.unfilterable = hidden_pixels;
  if (std::ranges::count(header.scales, AxisScale{}) == std::ssize(header.scales)) header.scales.clear();

  metadata.big_endian = file.encoding().big_endian;
  metadata.shape = header.shape;
  metadata.axes = header.axes;
  metadata.type = header.type;
  metadata.map = header.map;
  header.metadata = std::move(metadata);
  return header;
}

void calibrate(ImageHeader& header, const TiffMetadata& metadata, const Element* image) {
  header.scales.assign(header.shape.size(), {});
  read_geotiff(header, metadata.tags);
  read_gdal(header, metadata.tags);
  if (metadata.dialect == Dialect::imagej) read_imagej_calibration(header, metadata);
  if (image != nullptr) read_ome_calibration(header, *image);
  apply_record(header, metadata.record);
  read_resolution(header, metadata.tags);
  for (AxisScale& scale : header.scales) {
    if (!std::isnormal(scale.step) || scale.step < 0) scale.step = 0;
    if (scale.start && !std::isfinite(*scale.start)) scale.start.reset();
    if (scale.step == 0 && !scale.start) scale = {};
  }
}

bool is_calibrated(const ImageHeader& header) {
  const auto has_step = [](const AxisScale& scale) { return scale.step > 0; };
  return !header.is_print_size && std::ranges::any_of(header.scales, has_step);
}

std::optional<double> finite_number(std::string_view text) {
  const std::optional<double> number = parse_number<double>(trimmed(text, " \t\r\n"));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

bool is_equivalent(const AxisScale& first, const AxisScale& second) {
  const std::optional<AxisScale> other = in_unit(second, first.unit);
  const auto is_near = [&](double a, double b) {
    return std::abs(a - b) <= 1e-9 * (std::abs(a) + first.step);
  };
  return other && is_near(first.step, other->step) && first.start.has_value() == other->start.has_value() &&
         is_near(first.start.value_or(0), other->start.value_or(0));
}

}  // namespace faltung::io::tiff
