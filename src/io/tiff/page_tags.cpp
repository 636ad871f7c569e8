#include "io/tiff/page_tags.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/colour.hpp"
#include "io/tiff/gdal.hpp"
#include "io/tiff/geotiff.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/private_tags.hpp"
#include "io/tiff/resolution.hpp"
#include "io/tiff/series.hpp"

namespace faltung::io::tiff {
namespace {

using Integers = std::vector<std::uint64_t>;

constexpr std::int64_t strip_bytes = power_of_two(18);

int sample_format(ElementType type) {
  if (is_complex(type)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (is_real_float(type)) return SAMPLEFORMAT_IEEEFP;
  return is_signed_integer(type) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

void erase_storage(Tags& tags) {
  tags.erase({TIFFTAG_OSUBFILETYPE, TIFFTAG_FILLORDER, TIFFTAG_PREDICTOR, TIFFTAG_GROUP3OPTIONS,
              TIFFTAG_GROUP4OPTIONS, TIFFTAG_FREEOFFSETS, TIFFTAG_FREEBYTECOUNTS, TIFFTAG_TILEWIDTH,
              TIFFTAG_TILELENGTH, TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS, TIFFTAG_TILEDEPTH,
              TIFFTAG_IMAGEDEPTH, TIFFTAG_MATTEING, TIFFTAG_DATATYPE, TIFFTAG_SUBIFD, TIFFTAG_JPEGTABLES,
              TIFFTAG_LERC_PARAMETERS});
  tags.entries.erase(tags.entries.lower_bound(TIFFTAG_JPEGPROC),
                     tags.entries.upper_bound(TIFFTAG_JPEGACTABLES));
  if (tags.has(TIFFTAG_SUBFILETYPE))
    tags.set_long(TIFFTAG_SUBFILETYPE, tags.integer(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_PAGE);
}

void erase_stale(Tags& tags, const ImageHeader& header, const Movement& movement) {
  for (const std::uint16_t tag : tags_with_positions) tags.erase({tag});
  std::erase_if(tags.descriptions,
                [](const std::string& text) { return dialect_of(text) != Dialect::plain; });
  if (movement.keeps_samples) return;
  // Photoshop's hold a thumbnail and layers, which it would show in place of the result.
  tags.erase({TIFFTAG_MINSAMPLEVALUE, TIFFTAG_MAXSAMPLEVALUE, TIFFTAG_SMINSAMPLEVALUE,
              TIFFTAG_SMAXSAMPLEVALUE, TIFFTAG_PHOTOSHOP, photoshop_layers});
  if (movement.keeps_grid) return;
  const TiffMetadata* const source = metadata_of(header);
  if (source != nullptr && page_count(source->shape, source->axes) != page_count(header.shape, header.axes))
    tags.erase({TIFFTAG_PAGENUMBER});
  tags.erase({TIFFTAG_CLIPPATH, TIFFTAG_XCLIPPATHUNITS, TIFFTAG_YCLIPPATHUNITS});
  if (const auto exif = tags.entries.find(TIFFTAG_EXIFIFD); exif != tags.entries.end()) {
    exif->second.children.front().erase(
        {EXIFTAG_PIXELXDIMENSION, EXIFTAG_PIXELYDIMENSION, EXIFTAG_SUBJECTAREA, EXIFTAG_SUBJECTLOCATION});
  }
}

}  // namespace

PageShape page_of(const ImageHeader& header) {
  const PageAxes axes = page_axes_of(header.shape, header.axes);
  const auto extent = [&](int axis) { return axis < 0 ? 1 : header.shape[axis]; };
  const PageShape page{extent(axes.rows),
                       extent(axes.columns),
                       extent(axes.samples),
                       extent(axes.samples) > 1 && axes.samples < axes.rows,
                       static_cast<int>(8 * size_of(header.type)),
                       sample_format(header.type)};
  if (std::max(page.height, page.width) >= power_of_two(32) || page.samples >= power_of_two(16)) {
    reject("TIFF holds sides under 2^32 and under 2^16 colours, not {}; write .npy", to_string(header.shape));
  }
  return page;
}

Tags carried_tags(Tags tags, const ImageHeader& header) {
  const Movement movement = movement_of(header);
  const PageShape page = page_of(header);
  move_resolution(tags, movement);
  move_geotiff(tags, movement);
  move_imagej_extras(tags, header, movement);
  write_gdal(tags, header, movement);
  write_colour(tags, header, movement, page);
  erase_stale(tags, header, movement);
  erase_storage(tags);
  tags.set_long(TIFFTAG_IMAGEWIDTH, page.width);
  tags.set_long(TIFFTAG_IMAGELENGTH, page.height);
  tags.set_short(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  tags.set_short(TIFFTAG_SAMPLESPERPIXEL, page.samples);
  tags.set_integers(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, Integers(page.samples, page.bits));
  tags.set_integers(TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, Integers(page.samples, page.sample_format));
  tags.set_short(TIFFTAG_PLANARCONFIG, page.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  return tags;
}

void complete_tags(Tags& tags, const Tags& first) {
  for (const std::uint16_t tag :
       {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_COMPRESSION, TIFFTAG_SAMPLESPERPIXEL,
        TIFFTAG_BITSPERSAMPLE, TIFFTAG_SAMPLEFORMAT, TIFFTAG_PLANARCONFIG, TIFFTAG_PHOTOMETRIC,
        TIFFTAG_EXTRASAMPLES, TIFFTAG_COLORMAP, TIFFTAG_YCBCRSUBSAMPLING, TIFFTAG_ORIENTATION,
        TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT, int{gdal_nodata}}) {
    if (first.has(tag)) tags.entries.insert(*first.entries.find(tag));
  }
}

void set_strips(Tags& tags, const PageShape& page, std::uint64_t position) {
  const std::int64_t planes = page.planar ? page.samples : 1;
  const std::int64_t row_bytes = page.width * (page.samples / planes) * (page.bits / 8);
  const std::int64_t rows = std::min(ceil_div(strip_bytes, row_bytes), page.height);
  Integers offsets;
  Integers lengths;
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::int64_t row = 0; row < page.height; row += rows) {
      offsets.push_back(position);
      position += lengths.emplace_back(std::min(rows, page.height - row) * row_bytes);
    }
  }
  tags.set_long(TIFFTAG_ROWSPERSTRIP, rows);
  tags.set_integers(TIFFTAG_STRIPOFFSETS, TIFF_LONG8, offsets);
  tags.set_integers(TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG8, lengths);
}

}  // namespace faltung::io::tiff
