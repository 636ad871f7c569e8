#include "io/tiff/page_reader.hpp"

#include <algorithm>
#include <array>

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

/// Whether a codec packs bytes, whatever picture they make.
bool is_stream(int compression) {
  return std::ranges::count(
             std::array{COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_DEFLATE,
                        COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW, COMPRESSION_ZSTD, COMPRESSION_LZMA},
             compression) > 0;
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
  std::int64_t layers;  ///< Of a stored strip or tile, like the next four.
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t samples;
  std::int64_t row_bytes;

  [[nodiscard]] bool is_layered() const { return !tiled && page.depth > 1; }
  [[nodiscard]] bool is_banded() const {
    return !tiled && !is_layered() && rows * row_bytes > largest_whole_strip;
  }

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
  const std::int64_t layers = tiled ? file_.field<std::uint32_t>(TIFFTAG_TILEDEPTH) : 1;
  if (element_count(Shape{layers, rows, columns, samples}) == 0)
    reject("the TIFF file has an empty page, strip or tile");
  if (!tiled && shape.depth > 1 && std::exchange(volume_, page.position) != page.position) {
    const Tags strips = file_.tags(page, {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS});
    strip_offsets_ = strips.integers(TIFFTAG_STRIPOFFSETS);
    strip_bytes_ = strips.integers(TIFFTAG_STRIPBYTECOUNTS);
  }
  return {shape,   file_.field<std::uint16_t>(TIFFTAG_COMPRESSION), tiled, layers, rows, columns,
          samples, ceil_div(columns * samples * shape.bits, 8)};
}

void PageReader::validate(const Page& page) {
  const Grid grid = select(page);
  TIFF* handle = file_.handle();
  if (TIFFIsCODECConfigured(grid.compression) == 0) {
    reject("TIFF compression {} is not supported; save the file with LZW, Deflate or none", grid.compression);
  }
  if (grid.compression == COMPRESSION_SGILOG || grid.compression == COMPRESSION_SGILOG24)
    reject("TIFF with logarithmic luminance is not supported; save the file with floating-point samples");
  const std::int64_t whole_bytes = grid.layers * grid.rows * grid.row_bytes;
  if (grid.layers > 1 && !is_stream(grid.compression))
    reject("TIFF compression {} is not supported for tiles with a depth", grid.compression);
  if (grid.rows * grid.row_bytes != (grid.tiled ? TIFFTileSize(handle) : TIFFStripSize(handle))) {
    reject("TIFF with subsampled colour is not supported, except as JPEG; save the file as RGB");
  }
  if (grid.tiled && whole_bytes > largest_tile)
    reject("a tile claims {} bytes; the limit is 2 GiB", whole_bytes);

  const std::uint64_t count =
      grid.tiled ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle) * grid.page.depth;
  if (grid.is_layered() && std::min(strip_offsets_.size(), strip_bytes_.size()) < count)
    reject("the TIFF file is damaged: a volume of {} layers lacks strips", grid.page.depth);
  const std::int64_t strips_in_plane = ceil_div(grid.page.height, grid.rows);
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto [offset, stored] = extent_of(grid, index);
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
  const auto first = [&](std::size_t axis, std::int64_t step) { return start[axis] / step * step; };
  for (std::int64_t sample = first(3, grid.samples); sample < end(3); sample += grid.samples) {
    for (std::int64_t layer = first(0, grid.layers); layer < end(0); layer += grid.layers) {
      for (std::int64_t row = grid.block_rows(start[1]).first; row < end(1);
           row = grid.block_rows(row).second) {
        for (std::int64_t column = first(2, grid.columns); column < end(2); column += grid.columns) {
          const Block& block = block_at(page, grid, {layer, row, column, sample});
          convert_overlap(block.pixels, block.start, destination, start);
        }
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
  const std::int64_t height = grid.block_rows(start[1]).second - start[1];
  const std::int64_t rows = grid.layers * height;
  const Array pixels(grid.page.type(), {grid.layers, height, grid.columns, grid.samples});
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
  if (grid.is_layered() || grid.layers > 1) return decode_volume(grid, start, bytes, destination);
  if (grid.tiled) {
    const std::uint32_t tile = TIFFComputeTile(handle, start[2], start[1], start[0], start[3]);
    return file_.check(TIFFReadEncodedTile(handle, tile, destination, bytes) == bytes);
  }
  const std::uint32_t strip = TIFFComputeStrip(handle, start[1], start[3]);
  if (!grid.is_banded()) return file_.check(TIFFReadEncodedStrip(handle, strip, destination, bytes) == bytes);
  if (!file_.has_plain_strips()) return decode_rows(grid, start, rows, destination);
  // libtiff would load the whole strip, which is often the whole image.
  const auto offset = static_cast<std::int64_t>(TIFFGetStrileOffset(handle, strip));
  file_.bytes().read(offset + start[1] % grid.rows * grid.row_bytes, bytes, destination);
  if (TIFFIsBigEndian(handle) != 0) swap_bytes({destination, destination + bytes}, grid.page.type());
}

/// libtiff knows only the first layer's strips, and takes a tile for one layer, but decodes what it is
/// handed.
void PageReader::decode_volume(const Grid& grid, const Shape& start, std::int64_t bytes,
                               std::byte* destination) {
  TIFF* handle = file_.handle();
  const std::uint32_t known = grid.tiled ? TIFFComputeTile(handle, start[2], start[1], start[0], start[3])
                                         : TIFFComputeStrip(handle, start[1], start[3]);
  const std::int64_t strips_in_layer = ceil_div(grid.page.height, grid.rows);
  const std::int64_t strip = (start[3] * grid.page.depth + start[0]) * strips_in_layer + start[1] / grid.rows;
  const auto [offset, length] = extent_of(grid, grid.tiled ? known : strip);
  std::string stored =
      file_.bytes().read_text(static_cast<std::int64_t>(offset), static_cast<std::int64_t>(length));
  file_.check(TIFFReadFromUserBuffer(handle, known, stored.data(), std::ssize(stored), destination, bytes) !=
              0);
}

std::pair<std::uint64_t, std::uint64_t> PageReader::extent_of(const Grid& grid, std::uint64_t index) const {
  if (grid.is_layered()) return {strip_offsets_[index], strip_bytes_[index]};
  return {TIFFGetStrileOffset(file_.handle(), index), TIFFGetStrileByteCount(file_.handle(), index)};
}

/// Codecs cannot skip, so this goes on from where the last call ended, or else from the top of the strip.
void PageReader::decode_rows(const Grid& grid, const Shape& start, std::int64_t rows,
                             std::byte* destination) {
  const std::int64_t plane_top = start[3] * grid.page.height;
  const std::int64_t strip_top = start[1] / grid.rows * grid.rows;
  const std::int64_t reached = std::exchange(next_row_, -1) - plane_top;
  for (std::int64_t row = reached >= strip_top && reached <= start[1] ? reached : strip_top;
       row < start[1] + rows; ++row) {
    std::byte* place = destination + std::max<std::int64_t>(row - start[1], 0) * grid.row_bytes;
    file_.check(TIFFReadScanline(file_.handle(), place, row, start[3]) == 1);
  }
  next_row_ = plane_top + start[1] + rows;
}

}  // namespace faltung::io::tiff
