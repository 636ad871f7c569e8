/// Writes uncompressed strips, all pixels first and all directories after them. libtiff would put a directory
/// after each page, but ImageJ reads a stack's pixels as one run.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/flat.hpp"
#include "io/tiff/carried_tags.hpp"
#include "io/tiff/description.hpp"
#include "io/tiff/directory.hpp"

namespace faltung::io {
namespace {

using namespace tiff;
using Shorts = std::vector<std::uint16_t>;

constexpr std::int64_t strip_bytes = power_of_two(18);
constexpr std::int64_t classic_limit = power_of_two(32);

int sample_format(ElementType type) {
  if (is_complex(type)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (is_real_float(type)) return SAMPLEFORMAT_IEEEFP;
  return is_signed_integer(type) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

PageShape page_of(const ImageHeader& header) {
  const auto from_end = [&](std::size_t back) {
    return back < header.shape.size() ? header.shape[header.shape.size() - 1 - back] : 1;
  };
  PageShape page{from_end(1),
                 from_end(0),
                 1,
                 false,
                 static_cast<int>(8 * size_of(header.type)),
                 sample_format(header.type)};
  if (header.axes.ends_with('S')) {
    std::tie(page.height, page.width, page.samples) = std::tuple(from_end(2), from_end(1), from_end(0));
  } else if (header.axes.ends_with("SYX")) {
    page.samples = from_end(2);
    page.planar = page.samples > 1;
  }
  if (std::max(page.height, page.width) >= classic_limit || page.samples >= power_of_two(16)) {
    reject("TIFF holds sides under 2^32 and under 2^16 colours, not {}; write .npy", to_string(header.shape));
  }
  return page;
}

std::string describe(ImageHeader header, const TiffMetadata& metadata, bool as_ome) {
  std::optional<std::string> text;
  if (as_ome && header.axes.empty() && header.shape.size() <= 5) {
    header.axes = std::string("TCZYX").substr(5 - header.shape.size());
  }
  if (as_ome || metadata.dialect == TiffMetadata::Dialect::ome) text = describe_ome(header, metadata);
  if (as_ome && !text) {
    reject("OME-TIFF cannot hold {} {}; write a plain .tif", to_string(header.shape), name_of(header.type));
  }
  if (!text && metadata.dialect == TiffMetadata::Dialect::imagej) text = describe_imagej(header, metadata);
  return text ? *text : describe_shaped(header, metadata);
}

/// Keeps the input's colour model where it still applies. Palettes are not carried.
void set_colour_model(Tags& tags, std::int64_t samples) {
  const std::map<std::uint16_t, std::int64_t> colours_in{
      {PHOTOMETRIC_MINISWHITE, 1}, {PHOTOMETRIC_MINISBLACK, 1}, {PHOTOMETRIC_RGB, 3},
      {PHOTOMETRIC_SEPARATED, 4},  {PHOTOMETRIC_YCBCR, 3},      {PHOTOMETRIC_CIELAB, 3}};
  const auto carried = [&](std::uint16_t tag) {
    return tags.contains(tag) ? std::get<Shorts>(tags[tag]) : Shorts{};
  };
  Shorts model = carried(TIFFTAG_PHOTOMETRIC);
  Shorts extra = carried(TIFFTAG_EXTRASAMPLES);
  if (model.empty() || !colours_in.contains(model[0]) ||
      colours_in.at(model[0]) + std::ssize(extra) != samples) {
    model = {samples == 3 || samples == 4 ? std::uint16_t{PHOTOMETRIC_RGB}
                                          : std::uint16_t{PHOTOMETRIC_MINISBLACK}};
    extra.assign(samples - colours_in.at(model[0]),
                 samples <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  }
  tags[TIFFTAG_PHOTOMETRIC] = model;
  if (model[0] == PHOTOMETRIC_YCBCR) tags[TIFFTAG_YCBCRSUBSAMPLING] = Shorts{1, 1};  // The default is 2 x 2.
  tags[TIFFTAG_EXTRASAMPLES] = extra;
  if (extra.empty()) tags.erase(TIFFTAG_EXTRASAMPLES);
}

Tags page_tags(const ImageHeader& header, const PageShape& page, Tags tags) {
  const auto offset = [&](char name) {
    const std::size_t axis = header.axes.find(name);
    return axis == std::string::npos ? 0.0 : static_cast<double>(header.offset_along(axis));
  };
  shift_origin(tags, offset('X'), offset('Y'));
  set_colour_model(tags, page.samples);
  if (tags.try_emplace(TIFFTAG_XRESOLUTION, 1.0F).second) tags[TIFFTAG_RESOLUTIONUNIT] = Shorts{RESUNIT_NONE};
  tags.try_emplace(TIFFTAG_YRESOLUTION, 1.0F);
  tags[TIFFTAG_COMPRESSION] = Shorts{COMPRESSION_NONE};
  tags[TIFFTAG_SAMPLESPERPIXEL] = Shorts(1, page.samples);
  tags[TIFFTAG_BITSPERSAMPLE] = Shorts(page.samples, page.bits);
  tags[TIFFTAG_SAMPLEFORMAT] = Shorts(page.samples, page.sample_format);
  tags[TIFFTAG_PLANARCONFIG] = Shorts(1, page.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  return tags;
}

/// The directory of the page whose pixels start at `position`, which moves past them.
Directory page_directory(const PageShape& page, const Tags& tags, bool big, std::int64_t& position) {
  const std::int64_t planes = page.planar ? page.samples : 1;
  const std::int64_t row_bytes = page.width * (page.samples / planes) * (page.bits / 8);
  const std::int64_t rows = std::min(ceil_div(strip_bytes, row_bytes), page.height);
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> lengths;
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::int64_t row = 0; row < page.height; row += rows) {
      offsets.push_back(position);
      position += lengths.emplace_back(std::min(rows, page.height - row) * row_bytes);
    }
  }
  Directory directory(big);
  for (const auto& entry : tags)
    std::visit([&](const auto& value) { directory.set(entry.first, value); }, entry.second);
  directory.set_long(TIFFTAG_IMAGEWIDTH, page.width);
  directory.set_long(TIFFTAG_IMAGELENGTH, page.height);
  directory.set_long(TIFFTAG_ROWSPERSTRIP, rows);
  directory.set_positions(TIFFTAG_STRIPOFFSETS, offsets);
  directory.set_positions(TIFFTAG_STRIPBYTECOUNTS, lengths);
  return directory;
}

}  // namespace

std::unique_ptr<Encoder> create_tiff(const Path& path, const Contents& contents, bool as_ome) {
  ImageHeader header = contents.images.front();
  if (header.type == ElementType::boolean) header.type = ElementType::uint8;
  const auto* carried = std::any_cast<TiffMetadata>(&header.metadata);
  const TiffMetadata metadata = carried != nullptr ? *carried : TiffMetadata{};
  const PageShape page = page_of(header);
  const Tags tags = page_tags(header, page, metadata.tags);
  const std::string description = describe(header, metadata, as_ome);
  const std::int64_t end = Directory::file_header_bytes + element_count(header.shape) * size_of(header.type);

  const auto directories = [&](bool big) {
    std::string bytes(end % 2, '\0');
    for (std::int64_t position = Directory::file_header_bytes; position < end;) {
      const bool is_first = position == Directory::file_header_bytes;
      Directory directory = page_directory(page, tags, big, position);
      if (is_first) directory.set(TIFFTAG_IMAGEDESCRIPTION, description);
      bytes += directory.bytes(end + std::ssize(bytes), position == end);
    }
    return bytes;
  };
  const std::string classic = directories(false);
  const bool big = end + std::ssize(classic) >= classic_limit;
  return create_flat(
      path, {header.type, Directory::file_header(big, round_up(end, 2)), big ? directories(true) : classic});
}

}  // namespace faltung::io
