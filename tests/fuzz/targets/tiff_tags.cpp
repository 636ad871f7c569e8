/// The input's first four bytes choose the pages of a sound TIFF file. The rest is a classic little-endian
/// directory, whose tags go to the first page unless they say how pixels are stored.

#include <algorithm>

#include "fuzz/tiff_files.hpp"
#include "io/tiff/directory.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::fuzz {
namespace {

using namespace io::tiff;

constexpr std::size_t directory_start = 4;

/// The others would only try libtiff.
constexpr auto parsed_tags =
    std::to_array<int>({TIFFTAG_SUBFILETYPE, TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_XPOSITION,
                        TIFFTAG_YPOSITION, TIFFTAG_RESOLUTIONUNIT, TIFFTAG_COLORMAP, TIFFTAG_EXIFIFD,
                        geo_pixel_scale, geo_tie_points, geo_transformation, geo_keys, geo_polynomials,
                        gdal_metadata, gdal_nodata, imagej_lengths, imagej_extras, metamorph_planes});

void read(std::string_view input, const Path& folder) {
  Tags tags = read_tags(io::InputFile(saved(folder / "directory", input)), {}, directory_start);
  std::erase_if(tags.entries,
                [](const auto& entry) { return std::ranges::count(parsed_tags, entry.first) == 0; });
  read_and_replace(saved(folder / "input.tif", tiff_file_of(input, {tags})));
}

std::string input_of(std::string digits, const Tags& tags) {
  DirectoryChain chain({}, directory_start, [&](const std::string& bytes) { digits += bytes; });
  chain.add(tags);
  chain.finish();
  return digits;
}

Inputs seeds(const Path& /*folder*/) {
  using namespace std::string_literals;
  Tags map;
  map.set_doubles(geo_pixel_scale, {30, 30, 0});
  map.set_doubles(geo_tie_points, {0, 0, 0, 5e5, 4e6, 0});
  map.set_doubles(geo_polynomials, {0, 0, 1, 2});
  map.set_integers(geo_keys, TIFF_SHORT, {1, 1, 0, 1, 3076, 0, 1, 9001});
  map.set_text(gdal_nodata, "3");
  map.set_text(gdal_metadata, R"(<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item>)"
                              R"(<Item name="STATISTICS_MEAN" sample="0">2</Item></GDALMetadata>)");
  Tags stack{.descriptions = {"ImageJ=1.54\nslices=2\nunit=um\n"}};
  stack.set_integers(imagej_lengths, TIFF_LONG, {20, 2, 2, 4});
  stack.entries[imagej_extras] = {TIFF_BYTE, "JIJIlbal\2\0\0\0 ior\1\0\0\0a\0b\0Iout"s};
  Tags photo;
  for (const std::uint16_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_XPOSITION})
    photo.set_rational(tag, 300);
  photo.entries[TIFFTAG_EXIFIFD].children.emplace_back().set_long(EXIFTAG_PIXELXDIMENSION, 3);
  return {input_of("1331", map), input_of("2231", stack), input_of("qs33", photo)};
}

}  // namespace

const Target tiff_tags{"tiff_tags", read, seeds};

}  // namespace faltung::fuzz
