#include "io/tiff/page_reader.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"

namespace faltung::io::tiff {
namespace {

constexpr std::int64_t band_bytes = power_of_two(20);
constexpr std::int64_t largest_whole_strip = power_of_two(23);
constexpr std::int64_t most_recent_bytes = power_of_two(24);
constexpr std::size_t most_recent_blocks = 1024;
constexpr std::int64_t largest_tile = power_of_two(31);

/// The most that a codec can make of so many bytes.
std::int64_t capacity(int compression, std::int64_t bytes) {
  switch (compression) {
    case COMPRESSION_NONE:
      return bytes;
    case COMPRESSION_PACKBITS:
      return 64 * bytes;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return 1032 * bytes;
    case COMPRESSION_LZW:
      return 4096 * bytes;
    default:
      return 65536 * (bytes + 1024);
  }
}

std::int64_t bytes_in(const ConstView& view) { return view.size() * size_of(view.type()); }

/// Samples that are not whole bytes are packed from the top bit down, and each row starts on a byte.
template <class Sample>
void unpack(const std::byte* packed, int bits, std::int64_t rows, std::int64_t row_length,
            std::byte* destination) {
  auto* sample = reinterpret_cast<Sample*>(destination);
  for (std::int64_t row = 0; row < rows; ++row) {
    std::uint32_t window = 0;
    int held = 0;
    for (std::int64_t index = 0; index < row_length; ++index) {
      for (; held < bits; held += 8) window = window << 8 | std::to_integer<std::uint32_t>(*packed++);
      held -= bits;
      *sample++ = static_cast<Sample>(window >> held & ((1U << bits) - 1));
    }
  }
}

}  // namespace

/// How the selected page is cut up.
struct PageReader::Grid {
  PageShape page;
  int compression;
  bool tiled;
  std::int64_t rows;  ///< Of a stored strip or tile, like the next three.
  std::int64_t columns;
  std::int64_t samples;
  std::int64_t row_bytes;

  [[nodiscard]] bool is_banded() const { return !tiled && rows * row_bytes > largest_whole_strip; }

  /// The rows of the block that holds `row`, from the first to one past the last.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> block_rows(std::int64_t row) const {
    const std::int64_t top = row / rows * rows;
    if (tiled) return {top, top + rows};
    const std::int64_t band = is_banded() ? ceil_div(band_bytes, row_bytes) : rows;
    const std::int64_t first = top + (row - top) / band * band;
    return {first, std::min({first + band, top + rows, page.height})};
  }
};

PageReader::Grid PageReader::select(const Page& page) {
  if (TIFFCurrentDirOffset(file_.handle()) != page.position) next_row_ = -1;
  file_.select(page);
  const PageShape& shape = page.shape;
  const bool tiled = TIFFIsTiled(file_.handle()) != 0;
  const std::int64_t rows =
      tiled ? file_.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::int64_t>(file_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), shape.height);
  const std::int64_t columns = tiled ? file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : shape.width;
  const std::int64_t samples = shape.planar ? 1 : shape.samples;
  if (element_count(Shape{rows, columns, samples}) == 0)
    reject("the TIFF file has an empty page, strip or tile");
  return {shape,   file_.field<std::uint16_t>(TIFFTAG_COMPRESSION), tiled, rows, columns,
          samples, ceil_div(columns * samples * shape.bits, 8)};
}

void PageReader::validate(const Page& page) {
  const Grid grid = select(page);
  TIFF* handle = file_.handle();
  if (TIFFIsCODECConfigured(grid.compression) == 0) {
    reject("TIFF compression {} is not supported; save the file with LZW, Deflate or none", grid.compression);
  }
  if (file_.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) reject("TIFF pages with a depth are not supported");
  const std::int64_t whole_bytes = grid.rows * grid.row_bytes;
  if (whole_bytes != (grid.tiled ? TIFFTileSize(handle) : TIFFStripSize(handle))) {
    reject("TIFF with subsampled colour is not supported, except as JPEG; save the file as RGB");
  }
  if (grid.tiled && whole_bytes > largest_tile)
    reject("a tile claims {} bytes; the limit is 2 GiB", whole_bytes);

  const std::uint32_t count = grid.tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle);
  const std::int64_t strips_in_plane = ceil_div(grid.page.height, grid.rows);
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::uint64_t offset = TIFFGetStrileOffset(handle, index);
    const std::uint64_t stored = TIFFGetStrileByteCount(handle, index);
    if (offset == 0 || stored == 0) reject("the TIFF file has no data for strip or tile {}", index);
    file_.bytes().require(offset, stored);
    const std::int64_t rows_left = grid.page.height - index % strips_in_plane * grid.rows;
    const std::int64_t needed = grid.tiled ? whole_bytes : std::min(grid.rows, rows_left) * grid.row_bytes;
    if (needed > capacity(grid.compression, static_cast<std::int64_t>(stored))) {
      reject("the TIFF file is damaged or cut short: strip or tile {} has {} bytes for {} of pixels", index,
             stored, needed);
    }
  }
}

void PageReader::read(const Page& page, const Shape& start, const View& destination) {
  const Grid grid = select(page);
  const auto end = [&](std::size_t axis) { return start[axis] + destination.shape()[axis]; };
  for (std::int64_t sample = start[2] / grid.samples * grid.samples; sample < end(2);
       sample += grid.samples) {
    for (std::int64_t row = grid.block_rows(start[0]).first; row < end(0);
         row = grid.block_rows(row).second) {
      for (std::int64_t column = start[1] / grid.columns * grid.columns; column < end(1);
           column += grid.columns) {
        const Block& block = block_at(page, grid, {row, column, sample});
        convert_overlap(block.pixels, block.start, destination, start);
      }
    }
  }
}

const PageReader::Block& PageReader::block_at(const Page& page, const Grid& grid, const Shape& start) {
  for (const Block& block : recent_) {
    if (block.page == page.position && block.start == start) return block;
  }
  while (recent_bytes_ > most_recent_bytes || recent_.size() > most_recent_blocks) {
    recent_bytes_ -= bytes_in(recent_.front().pixels);
    recent_.pop_front();
  }
  const std::int64_t rows = grid.block_rows(start[0]).second - start[0];
  const Array pixels(grid.page.type(), {rows, grid.columns, grid.samples});
  if (grid.page.bits % 8 == 0) {
    decode(grid, start, rows, pixels.data());
  } else {
    std::vector<std::byte> packed(rows * grid.row_bytes);
    decode(grid, start, rows, packed.data());
    const auto unpack_samples = grid.page.bits < 8 ? unpack<std::uint8_t> : unpack<std::uint16_t>;
    unpack_samples(packed.data(), grid.page.bits, rows, grid.columns * grid.samples, pixels.data());
  }
  recent_bytes_ += bytes_in(pixels);
  return recent_.emplace_back(Block{page.position, start, pixels});
}

void PageReader::decode(const Grid& grid, const Shape& start, std::int64_t rows, std::byte* destination) {
  TIFF* handle = file_.handle();
  const std::int64_t bytes = rows * grid.row_bytes;
  if (grid.tiled) {
    const std::uint32_t tile = TIFFComputeTile(handle, start[1], start[0], 0, start[2]);
    return file_.check(TIFFReadEncodedTile(handle, tile, destination, bytes) == bytes);
  }
  const std::uint32_t strip = TIFFComputeStrip(handle, start[0], start[2]);
  if (!grid.is_banded()) return file_.check(TIFFReadEncodedStrip(handle, strip, destination, bytes) == bytes);
  if (!file_.has_plain_strips()) return decode_rows(grid, start, rows, destination);
  // libtiff would load the whole strip, which is often the whole image.
  const auto offset = static_cast<std::int64_t>(TIFFGetStrileOffset(handle, strip));
  file_.bytes().read(offset + start[0] % grid.rows * grid.row_bytes, bytes, destination);
  if (TIFFIsBigEndian(handle) != 0) swap_bytes({destination, destination + bytes}, grid.page.type());
}

/// Codecs cannot skip, so this goes on from where the last call ended, or else from the top of the strip.
void PageReader::decode_rows(const Grid& grid, const Shape& start, std::int64_t rows,
                             std::byte* destination) {
  const std::int64_t plane_top = start[2] * grid.page.height;
  const std::int64_t strip_top = start[0] / grid.rows * grid.rows;
  const std::int64_t reached = std::exchange(next_row_, -1) - plane_top;
  for (std::int64_t row = reached >= strip_top && reached <= start[0] ? reached : strip_top;
       row < start[0] + rows; ++row) {
    std::byte* place = destination + std::max<std::int64_t>(row - start[0], 0) * grid.row_bytes;
    file_.check(TIFFReadScanline(file_.handle(), place, row, start[2]) == 1);
  }
  next_row_ = plane_top + start[0] + rows;
}

}  // namespace faltung::io::tiff
