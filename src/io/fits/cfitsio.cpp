#include "io/fits/cfitsio.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

void require_between(const Cards& cards, const std::string& keyword, double least, double most) {
  const double value = number_of(cards, keyword).value_or(least);
  if (value < least || value > most) reject("the FITS file is damaged: {} is {}", keyword, value);
}

void check_parameters(const Hdu& hdu) {
  if (text_of(hdu.cards, "ZIMAGE") != "T") return;
  if (hdu.shape.size() > MAX_COMPRESS_DIM)
    reject("a tile-compressed FITS image has {} axes; the limit is {}", hdu.shape.size(), MAX_COMPRESS_DIM);
  for (int axis = 1; axis <= MAX_COMPRESS_DIM; ++axis) {
    require_between(hdu.cards, fmt::format("ZNAXIS{}", axis), 1, 0x1p31);
    require_between(hdu.cards, fmt::format("ZTILE{}", axis), 1, 0x1p31);
  }
  const std::string kind = text_of(hdu.cards, "ZCMPTYPE");
  if (kind.starts_with("RICE")) require_between(hdu.cards, "ZVAL1", 1, 0x1p16);
  constexpr auto known = std::to_array<std::string_view>(
      {"RICE_1", "RICE_ONE", "GZIP_1", "GZIP_2", "PLIO_1", "HCOMPRESS_1", "NOCOMPRESS"});
  if (std::ranges::find(known, kind) == known.end())
    reject("FITS tiles of the kind '{}' are not supported", excerpt(kind));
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

/// It decodes an HCOMPRESS tile at the size that the tile itself states, whatever room there is.
void check_hcompress_tile(fitsfile* file, LONGLONG row) {
  const FITSfile& image = *file->Fptr;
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

void check_tiles(fitsfile* file, std::int64_t data_bytes) {
  const FITSfile& image = *file->Fptr;
  for (LONGLONG row = 1; row <= image.numrows; ++row) {
    LONGLONG length = 0;
    call(fits_read_descriptll, file, image.cn_compressed, row, &length, nullptr);
    if (length < 0 || length > data_bytes)
      reject("the FITS file is damaged: tile {} claims {} bytes", row, length);
    // A tile of length 0 is stored in another way.
    if (length > 0 && image.compress_type == HCOMPRESS_1) check_hcompress_tile(file, row);
  }
}

}  // namespace

Cursor::Cursor(const File& file)
    : file_(file), memory_(const_cast<char*>(file.unpacked().data())), memory_bytes_(file.unpacked().size()) {
  if (memory_bytes_ > 0) {
    call(fits_open_memfile, &handle_, "unpacked", READONLY, &memory_, &memory_bytes_, 0, nullptr);
  } else {
    // Any other call, or a relative name, would read brackets, a tilde or leading spaces as instructions.
    call(fits_open_diskfile, &handle_, file.path().c_str(), READONLY);
  }
}

Cursor::~Cursor() {
  int ignored = 0;
  fits_close_file(handle_, &ignored);
}

void Cursor::move_to(std::size_t hdu) {
  for (; checked_ <= hdu; ++checked_) check_parameters(file_.hdus()[checked_]);
  call(fits_movabs_hdu, handle_, static_cast<int>(hdu + 1), nullptr);
  const Hdu& current = file_.hdus()[hdu];
  LONGLONG data_start = 0;
  call(fits_get_hduaddrll, handle_, nullptr, &data_start, nullptr);
  if (data_start != current.data_start || (handle_->Fptr->compressimg != 0) != current.is_compressed)
    reject("the FITS file is damaged: the cards up to HDU {} contradict each other", hdu);
  if (current.is_compressed) check_tiles(handle_, current.end - current.data_start);
}

}  // namespace faltung::io::fits
