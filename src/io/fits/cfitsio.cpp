#include "io/fits/cfitsio.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "io/fits/cards.hpp"

namespace faltung::io::fits {
namespace {

Cards read_cards(fitsfile* file, LONGLONG offset) {
  Cards cards;
  for (; cards.empty() || keyword_of(cards.back()) != "END"; offset += card_length) {
    call(ffgextn, file, offset, card_length, cards.emplace_back(card_length, ' ').data());
    if (keyword_of(cards.front()) != "XTENSION") reject("the FITS file holds no image");
  }
  return cards;
}

void require_between(const Cards& cards, const std::string& keyword, double least, double most) {
  const double value = number_of(cards, keyword).value_or(least);
  if (!(value >= least && value <= most)) reject("the FITS file is damaged: {} is {}", keyword, value);
}

std::int64_t pixels_in_tile(const FITSfile& image, std::int64_t tile) {
  std::int64_t pixels = 1;
  for (int axis = 0; axis < image.zndim; ++axis) {
    const std::int64_t count = ceil_div(image.znaxis[axis], image.tilesize[axis]);
    pixels *= std::min(image.tilesize[axis], image.znaxis[axis] - tile % count * image.tilesize[axis]);
    tile /= count;
  }
  return pixels;
}

}  // namespace

void check_next_header(fitsfile* file, LONGLONG offset) {
  const Cards cards = read_cards(file, offset);
  if (text_of(cards, "ZIMAGE") != "T") return;
  require_between(cards, "ZPCOUNT", 0, 0);
  require_between(cards, "ZGCOUNT", 1, 1);
  for (int axis = 1; axis <= MAX_COMPRESS_DIM; ++axis) {
    require_between(cards, fmt::format("ZNAXIS{}", axis), 1, 0x1p31);
    require_between(cards, fmt::format("ZTILE{}", axis), 1, 0x1p31);
  }
  if (text_of(cards, "ZCMPTYPE").starts_with("RICE")) require_between(cards, "ZVAL1", 1, 0x1p16);
}

void require_supported_tiles(fitsfile* file) {
  const FITSfile& image = *file->Fptr;
  if (image.compressimg == 0) return;
  if (image.zbitpix == LONGLONG_IMG)
    reject("FITS tiles of 64-bit integers are not supported; save the image without tile compression");
  if (image.compress_type == NOCOMPRESS && image.cn_uncompressed < 1)
    reject("FITS tiles of the kind NOCOMPRESS are not supported; save the image without tile compression");
}

void check_tiles(fitsfile* file) {
  const FITSfile& image = *file->Fptr;
  if (image.compressimg == 0 || image.compress_type != HCOMPRESS_1) return;
  for (LONGLONG row = 1; row <= image.numrows; ++row) {
    LONGLONG length = 0;
    call(fits_read_descriptll, file, image.cn_compressed, row, &length, nullptr);
    if (length == 0) continue;  // The tile is stored in another way.
    // A signature of two bytes, then two big-endian extents of four.
    std::array<unsigned char, 10> start{};
    call(fits_read_col_byt, file, image.cn_compressed, row, 1, start.size(), 0, start.data(), nullptr);
    std::array<std::uint64_t, 2> extents{};
    for (std::size_t digit = 0; digit < 8; ++digit)
      extents[digit / 4] = extents[digit / 4] << 8 | start[2 + digit];
    if (extents[0] * extents[1] != static_cast<std::uint64_t>(pixels_in_tile(image, row - 1))) {
      reject("the FITS file is damaged: tile {} is {} x {}, which does not fit the image", row, extents[0],
             extents[1]);
    }
  }
}

}  // namespace faltung::io::fits
