#include "io/fits/tile_streams.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "core/arithmetic.hpp"

namespace faltung::io::fits {
namespace {

/// Highest bit first. Ones follow the end, so that a run of zeros stops there.
class Bits {
 public:
  explicit Bits(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_inside() const { return position_ <= 8 * std::ssize(bytes_); }

  /// The next 32.
  [[nodiscard]] std::uint32_t peek() const {
    std::uint64_t window = 0;
    for (std::int64_t place = position_ / 8; place < position_ / 8 + 5; ++place)
      window = window << 8 | (place < std::ssize(bytes_) ? static_cast<std::uint8_t>(bytes_[place]) : 0xff);
    return static_cast<std::uint32_t>(window >> (8 - position_ % 8));
  }

  std::uint32_t take(int count) {
    const std::uint32_t value = peek() >> (32 - count);
    skip(count);
    return value;
  }

  void skip(std::int64_t count) { position_ += count; }
  void skip_to_byte() { position_ = round_up(position_, 8); }

  void skip_zeros() {
    for (int zeros = 32; zeros == 32; skip(zeros)) zeros = std::countl_zero(peek());
  }

 private:
  std::string_view bytes_;
  std::int64_t position_ = 0;
};

/// In C order. A cell is a flag, or a nibble with the flags of 2 x 2 cells of the next finer grid.
using Grid = std::vector<std::uint8_t>;

/// By HCOMPRESS's fixed Huffman code, whose words have 3 to 6 bits.
std::uint8_t take_nibble(Bits& bits) {
  constexpr std::array<std::uint8_t, 16> nibbles{1, 2, 4, 8, 3, 5, 10, 12, 15, 6, 7, 9, 11, 13, 0, 14};
  const std::uint32_t start = bits.peek() >> 26;
  if (start < 32) return nibbles[bits.take(3)];
  if (start < 52) return nibbles[bits.take(4) - 4];
  if (start < 62) return nibbles[bits.take(5) - 17];
  return nibbles[bits.take(6) - 48];
}

/// Sets the flags that `nibbles` hold in a grid of this size.
void add_flags(const Grid& nibbles, std::int64_t rows, std::int64_t columns, Grid& flags) {
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::uint8_t* const above = &nibbles[row / 2 * ceil_div(columns, 2)];
    std::uint8_t* const below = &flags[row * columns];
    for (std::int64_t column = 0; column < columns; ++column)
      below[column] |= above[column / 2] >> (3 - row % 2 * 2 - column % 2) & 1;
  }
}

/// The finest nibbles of a bit plane that is coded as a quadtree, in which only flagged cells have a code.
Grid take_quadtree(Bits& bits, std::int64_t rows, std::int64_t columns) {
  Grid nibbles{take_nibble(bits)};
  const auto longest = static_cast<std::uint64_t>(std::max(rows, columns));
  for (auto cell = static_cast<std::int64_t>(std::bit_ceil(longest) / 2); cell > 1; cell /= 2) {
    Grid finer(ceil_div(rows, cell) * ceil_div(columns, cell));
    add_flags(nibbles, ceil_div(rows, cell), ceil_div(columns, cell), finer);
    for (auto flag = finer.rbegin(); flag != finer.rend(); ++flag) {
      if (*flag != 0) *flag = take_nibble(bits);
    }
    nibbles = std::move(finer);
  }
  return nibbles;
}

/// Passes a quadrant's bit planes, and counts its coefficients that are not 0. Empty if it is malformed.
std::optional<std::int64_t> take_quadrant(Bits& bits, std::int64_t rows, std::int64_t columns,
                                          std::uint32_t planes) {
  constexpr std::uint32_t plain = 0;
  constexpr std::uint32_t quadtree = 15;
  Grid is_nonzero(rows * columns);
  if (planes > (is_nonzero.empty() ? 0 : 64)) return {};
  for (; planes > 0; --planes) {
    const std::uint32_t form = bits.take(4);
    if (!bits.is_inside() || (form != plain && form != quadtree)) return {};
    Grid nibbles(form == plain ? ceil_div(rows, 2) * ceil_div(columns, 2) : 0);
    for (std::uint8_t& nibble : nibbles) nibble = static_cast<std::uint8_t>(bits.take(4));
    if (form == quadtree) nibbles = take_quadtree(bits, rows, columns);
    add_flags(nibbles, rows, columns, is_nonzero);
  }
  return std::ranges::count(is_nonzero, 1);
}

}  // namespace

bool is_whole_rice_stream(std::string_view stream, std::int64_t pixels, int block, int width) {
  const int pixel_bits = width == 1 ? 8 : width == 2 ? 16 : 32;
  // A block's code is 0 if its pixels are equal, `plain` if they are not packed, or else the number of bits
  // that follow each pixel's run of zeros.
  const int code_bits = width == 1 ? 3 : width == 2 ? 4 : 5;
  const std::uint32_t plain = width == 1 ? 7 : width == 2 ? 15 : 26;
  if (block < 1) return false;
  Bits bits(stream);
  bits.skip(pixel_bits);
  for (; pixels > 0 && bits.is_inside(); pixels -= block) {
    const std::int64_t count = std::min<std::int64_t>(pixels, block);
    const std::uint32_t code = bits.take(code_bits);
    if (code > plain) return false;
    if (code == plain) bits.skip(count * pixel_bits);
    if (code == plain || code == 0) continue;
    for (std::int64_t pixel = 0; pixel < count; ++pixel) {
      bits.skip_zeros();
      bits.skip(code);
    }
  }
  return bits.is_inside();
}

bool is_whole_hcompress_stream(std::string_view stream, std::int64_t pixels) {
  constexpr std::uint32_t signature = 0xdd99;
  Bits bits(stream);
  if (bits.take(16) != signature) return false;
  const std::int64_t rows = bits.take(32);
  const std::int64_t columns = bits.take(32);
  if (rows > pixels || columns > pixels || rows * columns != pixels) return false;
  bits.skip(32 + 64);  // The scale, and the sum of all pixels.
  const std::array planes{bits.take(8), bits.take(8), bits.take(8)};
  std::int64_t signs = 0;
  for (const int lower : {0, 1}) {
    for (const int right : {0, 1}) {
      const std::optional<std::int64_t> count =
          take_quadrant(bits, (rows + 1 - lower) / 2, (columns + 1 - right) / 2, planes[lower + right]);
      if (!count) return false;
      signs += *count;
    }
  }
  if (bits.take(4) != 0) return false;
  bits.skip_to_byte();
  bits.skip(signs);
  return bits.is_inside();
}

}  // namespace faltung::io::fits
