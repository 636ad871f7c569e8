#include "fuzz/tiff_files.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/layout.hpp"
#include "fuzz/images.hpp"
#include "io/converted_header.hpp"
#include "io/image_file.hpp"
#include "io/tiff/directory.hpp"

namespace faltung::fuzz {
namespace {

using Integers = std::vector<std::uint64_t>;

constexpr std::uint64_t pixel_bytes = 256;

/// As it was, turned, grown by a filter, or scaled.
io::ImageHeader changed(io::ImageHeader header, std::uintmax_t choice) {
  std::vector<int> order(header.shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (choice == 1 && order.size() > 1) std::swap(order.back(), order[order.size() - 2]);
  if (choice < 2) return io::transposed(header, order);
  io::note_new_values(header);
  header.type = ElementType::float32;
  if (choice == 3) io::drop_unit_of_values(header);
  Shape shape = header.shape;
  Shape offset(shape.size());
  for (const int axis : header.spatial_axes()) {
    if (choice == 2 && axis < 5) shape[axis] -= offset[axis] = -1;
  }
  return io::on_shifted_grid(header, shape, offset);
}

/// The numbers of pixels in a file's images.
struct Census {
  std::multiset<std::int64_t> readable;
  std::multiset<std::int64_t> further;  ///< Of the first one's readable peers, which every output keeps.
  int refused = 0;
};

Census census_of(const Path& file) {
  io::ImageReader reader(file);
  Census census;
  for (std::size_t image = 0; image < reader.images().size(); ++image) {
    try {
      reader.select(image);
    } catch (const Error& error) {
      require(error.kind() == ErrorKind::invalid_argument, error.what());
      require_readable(error.what());
      ++census.refused;
      continue;
    }
    const std::int64_t pixels = element_count(reader.header().shape);
    census.readable.insert(pixels);
    if (image > 0 && reader.images()[image].is_default) census.further.insert(pixels);
  }
  return census;
}

}  // namespace

std::string tiff_file_of(std::string_view digits, const std::vector<io::tiff::Tags>& tags) {
  const auto digit = [&](std::size_t place, int most) {
    return std::size_t{1} + ((digits[place] - '1') & (most - 1));
  };
  const std::size_t samples = digit(3, 4);
  const std::size_t planes = digit(3, 8) > 4 ? samples : 1;
  const io::tiff::Encoding encoding{(digits[0] & 0x40) != 0, (digits[1] & 0x40) != 0};

  std::string pixels(pixel_bytes, '\0');
  std::iota(pixels.begin(), pixels.end(), 0);
  std::string file = file_header(encoding, io::tiff::file_header_bytes + pixel_bytes) + pixels;
  io::tiff::DirectoryChain chain(encoding, file.size(), [&](const std::string& bytes) { file += bytes; });
  for (std::size_t page = 0; page < digit(0, 8); ++page) {
    io::tiff::Tags all = page < tags.size() ? tags[page] : io::tiff::Tags{};
    all.set_long(TIFFTAG_IMAGELENGTH, digit(1, 4));
    all.set_long(TIFFTAG_IMAGEWIDTH, digit(2, 4));
    all.set_short(TIFFTAG_SAMPLESPERPIXEL, samples);
    all.set_integers(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, Integers(samples, 8));
    all.set_short(TIFFTAG_PLANARCONFIG, planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    all.set_integers(TIFFTAG_STRIPOFFSETS, TIFF_LONG, Integers(planes, io::tiff::file_header_bytes + page));
    all.set_integers(TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG,
                     Integers(planes, digit(1, 4) * digit(2, 4) * samples / planes));
    if (!all.has(TIFFTAG_PHOTOMETRIC)) all.set_short(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (!all.has(TIFFTAG_XRESOLUTION)) all.set_rational(TIFFTAG_XRESOLUTION, 2.5);
    chain.add(all);
  }
  chain.finish();
  return file;
}

void read_and_replace(const Path& file) {
  read_and_rewrite(file);
  const io::ImageReader reader(file);
  const std::uintmax_t choice = file_size(file) / 2;
  const io::ImageHeader result =
      changed(choice % 4 < 2 ? reader.stored_header() : reader.header(), choice % 4);
  if (element_count(result.shape) > 1 << 12) return;
  const Path copy = file.parent_path() / (choice % 8 < 4 || choice % 4 == 1 ? "whole.tif" : "whole.ome.tif");
  io::ImageWriter writer(copy, io::Contents{{result}, file, {0}});
  const std::uint8_t one = 1;
  writer.write(ConstView(&one, result.shape, Strides(result.shape.size(), 0)));
  writer.commit();
  // An image that is refused in the input is copied as it is, and so is refused again.
  const Census before = census_of(file);
  const Census after = without_error([&] { return census_of(copy); });
  require(after.refused <= before.refused);
  std::multiset<std::int64_t> expected = before.further;
  expected.insert(element_count(result.shape));
  require(std::ranges::includes(after.readable, expected));
}

}  // namespace faltung::fuzz
