#include "io/tiff/colour.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::io::tiff {
namespace {

using Integers = std::vector<std::uint64_t>;

/// Whether neighbouring entries have like colours, so that the indices are levels. Two jumps are allowed,
/// since tables mark the darkest and the brightest level.
bool is_ramp(const Integers& table) {
  const std::size_t size = table.size() / 3;
  const std::uint64_t top = table.empty() ? 0 : std::ranges::max(table);
  int jumps = 0;
  for (std::size_t entry = 1; entry < size; ++entry) {
    const auto jumps_in = [&](std::size_t colour) {
      const auto [low, high] = std::minmax(table[colour * size + entry - 1], table[colour * size + entry]);
      return high - low > top / 3 + 1;
    };
    if (jumps_in(0) || jumps_in(1) || jumps_in(2)) ++jumps;
  }
  return jumps <= 2;
}

/// Whether the model can have so many colours in a pixel.
bool has_colours(std::uint64_t model, std::int64_t colours) {
  switch (model) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_CFA:
      return colours == 1;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
      return colours == 3;
    case PHOTOMETRIC_SEPARATED:
      return colours > 0;
    default:
      return false;
  }
}

/// A palette has an entry for each index. On other grey images the table remains as ImageJ's colours.
std::uint64_t keep_palette(Tags& tags, const ImageHeader& header, const PageShape& page) {
  const Integers table = tags.integers(TIFFTAG_COLORMAP);
  const auto size = std::ssize(table) / 3;
  if (header.changes.unit && !is_ramp(table)) tags.erase({TIFFTAG_COLORMAP});
  const bool has_indices = page.sample_format == SAMPLEFORMAT_UINT && page.bits <= 16;
  if (!tags.has(TIFFTAG_COLORMAP) || !has_indices || header.changes.unit || size > power_of_two(page.bits))
    return PHOTOMETRIC_MINISBLACK;
  Integers padded(3 * power_of_two(page.bits));
  for (int colour = 0; colour < 3; ++colour)
    std::copy_n(table.begin() + colour * size, size, padded.begin() + colour * power_of_two(page.bits));
  tags.set_integers(TIFFTAG_COLORMAP, TIFF_SHORT, padded);
  return PHOTOMETRIC_PALETTE;
}

/// Nothing where the source's model does not fit the page.
std::optional<std::uint64_t> carried_model(Tags& tags, const ImageHeader& header, const Movement& movement,
                                           const PageShape& page) {
  const std::uint64_t model = tags.integer(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK);
  const std::int64_t colours = page.samples - std::ssize(tags.integers(TIFFTAG_EXTRASAMPLES));
  if (!has_colours(model, colours) || header.is_vector) return {};
  if (model == PHOTOMETRIC_SEPARATED &&
      tags.integer(TIFFTAG_SAMPLESPERPIXEL, 1) != static_cast<std::uint64_t>(page.samples))
    return {};
  if (model == PHOTOMETRIC_CFA && !(movement.keeps_grid && header.changes.filtered.empty())) return {};
  if (model == PHOTOMETRIC_PALETTE) return keep_palette(tags, header, page);
  if (colour_model_of(tags) != model) tags.erase({TIFFTAG_REFERENCEBLACKWHITE});
  return colour_model_of(tags);
}

/// Unless they are told otherwise, tifffile and ITK call any four channels RGBA. Of tifffile's, those in
/// interleaved bytes are likely to be a picture.
bool is_alpha_guessed(const Tags& tags, const PageShape& page) {
  const std::string software = tags.text(TIFFTAG_SOFTWARE);
  if (software.starts_with("InsightToolkit")) return true;
  return software.starts_with("tifffile") && page.samples == 4 && (page.planar || page.bits > 8) &&
         tags.integers(TIFFTAG_EXTRASAMPLES) == Integers{EXTRASAMPLE_UNASSALPHA};
}

}  // namespace

std::uint64_t colour_model_of(const Tags& tags) {
  const std::uint64_t model = tags.integer(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool becomes_rgb = model == PHOTOMETRIC_YCBCR &&
                           tags.integer(TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
                           tags.integer(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_CONTIG;
  return becomes_rgb ? PHOTOMETRIC_RGB : model;
}

void read_colour(ImageHeader& header, const TiffMetadata& metadata, const PageShape& page) {
  const Tags& tags = metadata.tags;
  const std::uint64_t model = colour_model_of(tags);
  // ImageJ saves any table of display colours as a palette.
  if (model == PHOTOMETRIC_PALETTE && metadata.dialect != TiffMetadata::Dialect::imagej &&
      !is_ramp(tags.integers(TIFFTAG_COLORMAP)))
    header.unfilterable =
        "the samples index a palette of unrelated colours; convert it to .npy to filter the indices";
  if (model == PHOTOMETRIC_CIELAB && page.samples >= 3 && page.sample_format == SAMPLEFORMAT_UINT)
    header.unfilterable = "the samples are CIE L*a*b*, whose signed parts are stored without a sign";

  const Integers extra = tags.integers(TIFFTAG_EXTRASAMPLES);
  if (extra.empty() || extent_of(header, 'S') != page.samples || page.samples == 1) return;
  if (is_alpha_guessed(tags, page)) return;
  if (extra.back() == EXTRASAMPLE_ASSOCALPHA) header.alpha = Alpha::premultiplied;
  if (extra.back() == EXTRASAMPLE_UNASSALPHA) header.alpha = Alpha::straight;
}

void write_colour(Tags& tags, const ImageHeader& header, const Movement& movement, const PageShape& page) {
  std::optional<std::uint64_t> model = carried_model(tags, header, movement, page);
  Integers extra = tags.integers(TIFFTAG_EXTRASAMPLES);
  if (!model) {
    const bool is_rgb = (page.samples == 3 || page.samples == 4) && !header.is_vector;
    model = is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    extra.assign(page.samples - (is_rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
    tags.erase({TIFFTAG_COLORMAP, TIFFTAG_ICCPROFILE, TIFFTAG_REFERENCEBLACKWHITE, TIFFTAG_INKSET,
                TIFFTAG_INKNAMES, TIFFTAG_NUMBEROFINKS, TIFFTAG_DOTRANGE, TIFFTAG_CFAREPEATPATTERNDIM,
                TIFFTAG_CFAPATTERN});
  }
  if (!extra.empty()) {
    extra.back() = header.alpha == Alpha::none       ? EXTRASAMPLE_UNSPECIFIED
                   : header.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA
                                                     : EXTRASAMPLE_ASSOCALPHA;
  }
  tags.set_short(TIFFTAG_PHOTOMETRIC, *model);
  tags.set_integers(TIFFTAG_EXTRASAMPLES, TIFF_SHORT, extra);
  // The source's writer did not make this mark.
  if (header.alpha != Alpha::none && is_alpha_guessed(tags, page)) tags.erase({TIFFTAG_SOFTWARE});
  if (model == PHOTOMETRIC_YCBCR) {
    tags.set_integers(TIFFTAG_YCBCRSUBSAMPLING, TIFF_SHORT, {1, 1});  // The default is 2 x 2.
  } else {
    tags.erase({TIFFTAG_YCBCRSUBSAMPLING, TIFFTAG_YCBCRCOEFFICIENTS, TIFFTAG_YCBCRPOSITIONING});
  }
  // These have an entry for each stored number.
  if (header.changes.unit || tags.integer(TIFFTAG_BITSPERSAMPLE, 1) != static_cast<std::uint64_t>(page.bits))
    tags.erase({TIFFTAG_TRANSFERFUNCTION, TIFFTAG_GRAYRESPONSECURVE, TIFFTAG_GRAYRESPONSEUNIT});
}

}  // namespace faltung::io::tiff
