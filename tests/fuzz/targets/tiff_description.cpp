/// The input's first four bytes choose the pages of a sound TIFF file, and the rest is its description.

#include <fmt/core.h>
#include <tiff.h>

#include <numeric>

#include "fuzz/images.hpp"
#include "io/tiff/directory.hpp"

namespace faltung::fuzz {
namespace {

using io::tiff::Directory;
using Shorts = std::vector<std::uint16_t>;

constexpr std::int64_t pixel_bytes = 256;

/// In "6231" there are 6 pages of 2 rows, 3 columns and 1 sample. Samples from 5 on are 1 to 4 planes.
std::string file_of(std::string_view digits, const std::string& description) {
  const auto digit = [&](std::size_t place, int most) { return 1 + ((digits[place] - '1') & (most - 1)); };
  const int pages = digit(0, 8);
  const int samples = digit(3, 4);
  const int planes = digit(3, 8) > 4 ? samples : 1;
  const std::int64_t plane_bytes = digit(1, 4) * digit(2, 4) * samples / planes;

  std::string pixels(pixel_bytes, '\0');
  std::iota(pixels.begin(), pixels.end(), 0);
  std::string file = Directory::file_header(false, Directory::file_header_bytes + pixel_bytes) + pixels;
  for (int page = 0; page < pages; ++page) {
    Directory directory(false);
    directory.set_long(TIFFTAG_IMAGELENGTH, digit(1, 4));
    directory.set_long(TIFFTAG_IMAGEWIDTH, digit(2, 4));
    directory.set(TIFFTAG_SAMPLESPERPIXEL, Shorts(1, samples));
    directory.set(TIFFTAG_BITSPERSAMPLE, Shorts(samples, 8));
    directory.set(TIFFTAG_PHOTOMETRIC, Shorts{PHOTOMETRIC_MINISBLACK});
    directory.set(TIFFTAG_PLANARCONFIG, Shorts(1, planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG));
    directory.set(TIFFTAG_XRESOLUTION, 2.5F);
    directory.set_positions(TIFFTAG_STRIPOFFSETS, std::vector(planes, Directory::file_header_bytes + page));
    directory.set_positions(TIFFTAG_STRIPBYTECOUNTS, std::vector(planes, plane_bytes));
    if (page == 0) directory.set(TIFFTAG_IMAGEDESCRIPTION, description);
    file += directory.bytes(std::ssize(file), page + 1 == pages);
  }
  return file;
}

void read(std::string_view input, const Path& folder) {
  if (input.size() < 4) return;
  read_and_rewrite(saved(folder / "input.tif", file_of(input, std::string(input.substr(4)))));
}

Inputs seeds(const Path& /*folder*/) {
  const auto ome = [](std::string_view pages, std::string_view sizes, std::string_view inside) {
    return fmt::format(
        R"({}<OME xmlns="openmicroscopy.org" UUID="a"><Image><Pixels DimensionOrder="XYCZT" {}>)"
        R"({}</Pixels></Image></OME>)",
        pages, sizes, inside);
  };
  return {
      "6231ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=micron\nspacing=0.5\nxorigin=2\nmin=0\n",
      "1223ImageJ=1.54\nframes=4\nchannels=3\nzunit=nm\n",
      R"(6231{"shape": [2, 3, 2, 3], "axes": "TZYX", "note": {"by": ["\u00e9", 1.5, null]}})",
      R"(1227{"shape": [4, 1, 3, 2, 2], "truncated": true})",
      R"(2331{"shape": [2, 3, 3, 1]})",
      ome("4221", R"(SizeC="2" SizeT="2" PhysicalSizeX="2" PhysicalSizeXUnit="nm")",
          R"(<Channel Name="a&amp;b"/><Channel/><TiffData PlaneCount="4"/>)"),
      ome("2223", R"(SizeZ="2" SizeC="3")",
          R"(<TiffData IFD="1" FirstZ="0"><UUID>a</UUID></TiffData><TiffData IFD="0" FirstZ="1"/>)"),
  };
}

}  // namespace

const Target tiff_description{"tiff_description", read, seeds};

}  // namespace faltung::fuzz
