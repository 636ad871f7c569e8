#include "io/fits/plain_tiles.hpp"

#include <zlib.h>

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/fits/storage.hpp"

namespace faltung::io::fits {
namespace {

using Bytes = std::vector<std::byte>;

/// Empty unless the stream is whole and has this length.
Bytes inflated(Bytes packed, std::int64_t length) {
  if (length / best_deflate_ratio > std::ssize(packed)) return {};
  if (length > std::numeric_limits<uInt>::max()) reject("FITS tiles of 4 GiB or more are not supported");
  Bytes bytes(length);
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(length);
  constexpr int gzip_or_zlib = 32;
  if (inflateInit2(&stream, MAX_WBITS + gzip_or_zlib) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_STREAM_END || stream.avail_out != 0) bytes.clear();
  return bytes;
}

/// GZIP_2 puts the first bytes of all pixels first, then the second ones.
Bytes unshuffled(const Bytes& planes, std::size_t width) {
  Bytes bytes(planes.size());
  const std::size_t pixels = planes.size() / width;
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    for (std::size_t byte = 0; byte < width; ++byte)
      bytes[pixel * width + byte] = planes[byte * pixels + pixel];
  }
  return bytes;
}

}  // namespace

bool PlainTiles::are_in(const Cursor& cursor) {
  const FITSfile& image = *cursor.get()->Fptr;
  if (image.compressimg == 0) return false;
  const auto refuse = [&](const char* values) {
    reject("FITS tiles of {} under {} are not supported; save the image without tile compression", values,
           image.zcmptype);
  };
  const bool is_quantised = image.cn_zscale != 0;
  const bool holds_bytes =
      image.compress_type == GZIP_1 || image.compress_type == GZIP_2 || image.compress_type == NOCOMPRESS;
  if (!holds_bytes && image.zbitpix < 0 && !is_quantised) refuse("unquantised floats");
  if (image.zbitpix > 0 && is_quantised) refuse("integers with a ZSCALE");
  if (!holds_bytes && image.zbitpix == LONGLONG_IMG) refuse("64-bit integers");
  if (image.zbitpix != LONGLONG_IMG && (image.compress_type != NOCOMPRESS || image.cn_uncompressed > 0))
    return false;
  if (is_quantised) refuse("quantised floats");
  return true;
}

PlainTiles::PlainTiles(const Cursor& cursor, Shape shape, ElementType type)
    : file_(cursor.get()), shape_(std::move(shape)), type_(type) {
  for (std::size_t axis = shape_.size(); axis-- > 0;) tile_shape_.push_back(file_->Fptr->tilesize[axis]);
}

void PlainTiles::read(const Shape& start, const View& destination) {
  const std::size_t rank = shape_.size();
  Shape counts(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    counts[axis] = ceil_div(start[axis] + destination.shape()[axis], tile_shape_[axis]) -
                   start[axis] / tile_shape_[axis];
  }
  for_each_index(counts, [&](const Shape& index) {
    Shape corner(rank);
    Shape extents(rank);
    std::int64_t number = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const std::int64_t place = start[axis] / tile_shape_[axis] + index[axis];
      number = number * ceil_div(shape_[axis], tile_shape_[axis]) + place;
      corner[axis] = place * tile_shape_[axis];
      extents[axis] = std::min(tile_shape_[axis], shape_[axis] - corner[axis]);
    }
    load(number + 1, element_count(extents));
    convert_overlap(ConstView(tile_.data(), type_, extents), corner, destination, start);
  });
}

void PlainTiles::load(std::int64_t row, std::int64_t pixels) {
  if (row == loaded_row_) return;
  const FITSfile& image = *file_->Fptr;
  LONGLONG length = 0;
  call(fits_read_descriptll, file_, image.cn_compressed, row, &length, nullptr);
  Bytes bytes(length);  // The cursor has found them all in the heap.
  call(fits_read_col, file_, TBYTE, image.cn_compressed, row, 1, length, nullptr, bytes.data(), nullptr);
  const std::int64_t expected = pixels * size_of(type_);
  if (image.compress_type != NOCOMPRESS) bytes = inflated(std::move(bytes), expected);
  if (std::ssize(bytes) != expected)
    reject("the FITS file is damaged: tile {} does not hold its {} pixels", row, pixels);
  tile_ = image.compress_type == GZIP_2 ? unshuffled(bytes, size_of(type_)) : std::move(bytes);
  decode(tile_, type_);
  loaded_row_ = row;
}

}  // namespace faltung::io::fits
