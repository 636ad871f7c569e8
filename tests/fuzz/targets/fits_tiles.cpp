/// A tile-compressed extension: a card on each line up to END, and then its table and heap. Tiles that
/// CFITSIO decodes are checked, but not read.

#include <fmt/core.h>
#include <zlib.h>

#include "core/arithmetic.hpp"
#include "fuzz/images.hpp"
#include "io/fits/plain_tiles.hpp"
#include "io/text.hpp"

namespace faltung::fuzz {
namespace {

using namespace io::fits;

std::string padded(std::string bytes, std::int64_t unit, char filling) {
  bytes.resize(round_up(std::ssize(bytes), unit), filling);
  return bytes;
}

std::string header_of(const std::string& lines) {
  std::string bytes;
  for (const std::string_view line : io::split(lines, "\n"))
    bytes += padded(std::string(line), card_length, ' ');
  return padded(bytes + "END", block_bytes, ' ');
}

std::string file_of(std::string_view input) {
  constexpr std::string_view end = "END\n";
  const std::string cards(input.substr(0, input.find(end)));
  input.remove_prefix(std::min(cards.size() + end.size(), input.size()));
  return header_of("SIMPLE  = T\nBITPIX  = 8\nNAXIS   = 0") +
         header_of("XTENSION= 'BINTABLE'\nBITPIX  = 8\nNAXIS   = 2\n" + cards) +
         padded(std::string(input), block_bytes, '\0');
}

bool has_plain_tiles(const Path& path) {
  const File file(path);
  Cursor cursor(file);
  cursor.move_to(file.images().front());
  return PlainTiles::are_in(cursor);
}

void read(std::string_view input, const Path& folder) {
  const Path path = saved(folder / "input.fits", file_of(input));
  if (has_plain_tiles(path)) read_and_rewrite(path);
}

std::string deflated(const std::string& bytes) {
  uLongf length = compressBound(bytes.size());
  std::string packed(length, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(bytes.data()),
           bytes.size());
  return packed.substr(0, length);
}

std::string big_endian(std::size_t small) { return std::string(3, '\0') + static_cast<char>(small); }

/// Of 3 x 3 pixels in tiles of 2 x 2, so that the edges cut three of them.
std::string seed(std::string_view method, int bitpix, std::string_view more = "") {
  std::string table;
  std::string heap;
  for (const int pixels : {4, 2, 2, 1}) {
    std::string tile(pixels * std::abs(bitpix) / 8, static_cast<char>(heap.size()));
    if (method != "NOCOMPRESS") tile = deflated(tile);
    table += big_endian(tile.size()) + big_endian(heap.size());
    heap += tile;
  }
  return fmt::format(
      "NAXIS1  = 8\nNAXIS2  = 4\nPCOUNT  = {}\nGCOUNT  = 1\nTFIELDS = 1\nTTYPE1  = 'COMPRESSED_DATA'\n"
      "TFORM1  = '1PB'\nZIMAGE  = T\nZCMPTYPE= '{}'\nZBITPIX = {}\nZNAXIS  = 2\nZNAXIS1 = 3\nZNAXIS2 = 3\n"
      "ZTILE1  = 2\nZTILE2  = 2\n{}END\n{}{}",
      heap.size(), method, bitpix, more, table, heap);
}

Inputs seeds(const Path& folder) {
  Inputs inputs{seed("GZIP_1", 64), seed("GZIP_2", 64, "BZERO   = 9223372036854775808\n"),
                seed("NOCOMPRESS", 16, "ZBLANK  = 0\nBSCALE  = 2\n"), seed("NOCOMPRESS", 8, "THEAP   = 32\n"),
                seed("NOCOMPRESS", -32)};
  for (const std::string& input : inputs)
    require(has_plain_tiles(saved(folder / "seed.fits", file_of(input))));
  return inputs;
}

}  // namespace

const Target fits_tiles{"fits_tiles", read, seeds};

}  // namespace faltung::fuzz
