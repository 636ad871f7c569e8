#include "io/tiff/appearance.hpp"

#include <algorithm>

#include "io/tiff/calibration.hpp"
#include "io/tiff/colour.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::io::tiff {
namespace {

std::string appearance_of(const ImageHeader& header, const Tags& tags) {
  if (tags.integer(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT) > ORIENTATION_TOPLEFT) return "orientation";
  switch (colour_model_of(tags)) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
      return "";
    case PHOTOMETRIC_MINISWHITE:  // tifffile says so of every mask.
      return header.type == ElementType::boolean ? "" : "white as zero";
    case PHOTOMETRIC_PALETTE:
      return header.unfilterable.empty() ? "" : "palette";
    default:
      return "colour model";
  }
}

}  // namespace

std::string meaning_lost_in(Format format, const ImageHeader& header) {
  const TiffMetadata* const metadata = metadata_of(header);
  if (metadata == nullptr || format == Format::tiff) return "";
  std::string lost =
      format == Format::npy || format == Format::raw ? "" : appearance_of(header, metadata->tags);
  if (header.unfilterable == curved_calibration || header.unfilterable == scales_of_bands)
    lost = "calibration";
  if (header.unfilterable == hidden_pixels) lost = "transparency mask";
  return lost.empty() ? ""
                      : "the stored numbers are read without the file's " + lost + ", which only TIFF holds";
}

bool has_microscope_tags(const Path& path) {
  TiffFile file(path);
  return std::ranges::any_of(file.list_pages(), [&](const Page& page) {
    const Tags tags = file.tags(page);
    return std::ranges::any_of(tags_with_positions, [&](std::uint16_t tag) { return tags.has(tag); });
  });
}

}  // namespace faltung::io::tiff
