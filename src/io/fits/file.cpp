#include "io/fits/file.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/medical/compression.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

constexpr std::int64_t most_axes = 999;
constexpr std::int64_t largest_count = power_of_two(53);

std::vector<char> unpack(const InputFile& file) {
  // The stream ends with its length modulo 2^32, or with anything if it is cut.
  constexpr std::int64_t likely_ratio = 8;
  const auto stated =
      static_cast<std::int64_t>(file.read_unsigned(std::max<std::int64_t>(file.size() - 4, 0), 4, false));
  std::vector<char> bytes;
  bytes.reserve(std::min(stated, likely_ratio * file.size()));
  Decompressor stream(file, 0, Compression::gzip);
  std::vector<char> chunk(power_of_two(16));
  while (const std::int64_t count = stream.read(chunk.data(), std::ssize(chunk)))
    bytes.insert(bytes.end(), chunk.begin(), chunk.begin() + count);
  if (!std::string_view(bytes.data(), bytes.size()).starts_with("SIMPLE  ="))
    reject("the gzip stream does not hold a FITS file");
  return bytes;
}

std::int64_t count_of(const Cards& cards, const std::string& keyword, std::optional<double> otherwise = {},
                      std::int64_t most = largest_count) {
  const std::optional<double> stated = number_of(cards, keyword);
  if (!stated && !otherwise) reject("the FITS file is damaged: a header has no {}", keyword);
  const double count = stated ? *stated : *otherwise;
  if (count < 0 || count > static_cast<double>(most) || count != std::floor(count))
    reject("the FITS file is damaged: {} is {}", keyword, count);
  return static_cast<std::int64_t>(count);
}

/// Slowest axis first.
Shape shape_of(const Cards& cards, const std::string& keyword) {
  Shape shape;
  for (std::int64_t axis = count_of(cards, keyword, {}, most_axes); axis > 0; --axis)
    shape.push_back(count_of(cards, keyword + std::to_string(axis)));
  return shape;
}

int bitpix_of(const Cards& cards, const char* keyword) {
  const double stated = number_of(cards, keyword).value_or(0);
  for (const int bitpix : {8, 16, 32, 64, -32, -64}) {
    if (stated == bitpix) return bitpix;
  }
  reject("the FITS file is damaged: {} is '{}'", keyword, excerpt(text_of(cards, keyword)));
}

std::int64_t data_bytes(const Cards& cards, bool is_primary) {
  Shape shape = shape_of(cards, "NAXIS");
  if (shape.empty()) return 0;
  const std::int64_t width = std::abs(bitpix_of(cards, "BITPIX")) / 8;
  if (is_primary) {
    // Random groups mark themselves by a first axis of length 0.
    if (shape.back() != 0 || text_of(cards, "GROUPS") != "T") return width * element_count(shape);
    shape.pop_back();
  }
  const std::int64_t group = count_of(cards, "PCOUNT", 0) + element_count(shape);
  return width * element_count(Shape{count_of(cards, "GCOUNT", 1), group});
}

/// The name without its digits. Compression gives one to an image that has none.
std::string stem_of(const Hdu& hdu) {
  std::string stem = hdu.is_named("COMPRESSED_IMAGE") ? "" : lower_case(hdu.name);
  std::erase_if(stem, [](char letter) { return letter >= '0' && letter <= '9'; });
  return stem;
}

}  // namespace

bool Hdu::is_named(std::string_view other) const { return lower_case(name) == lower_case(other); }

int Hdu::bitpix() const { return bitpix_of(cards, is_compressed ? "ZBITPIX" : "BITPIX"); }

File::File(const std::filesystem::path& path) : path_(absolute(path)), file_(path) {
  if (bytes(0, std::ssize(gzip_signature)) == gzip_signature) unpacked_ = unpack(file_);
  do {
    const Hdu& hdu = hdus_.emplace_back(read_hdu(hdus_.empty() ? 0 : hdus_.back().end));
    const bool is_distortion = !images_.empty() && (hdu.is_named("WCSDVARR") || hdu.is_named("D2IMARR"));
    if (!hdu.shape.empty() && !is_distortion) images_.push_back(hdus_.size() - 1);
  } while (has_extension_at(hdus_.back().end));
  if (images_.empty()) reject("the FITS file holds no image");
}

std::string File::bytes(std::int64_t offset, std::int64_t count) const {
  if (offset + count > size())
    reject("the FITS file is cut short: it has {} bytes of at least {}", size(), offset + count);
  if (unpacked_.empty()) return file_.read_text(offset, count);
  return {unpacked_.begin() + offset, unpacked_.begin() + offset + count};
}

/// The standard lets anything else follow the last HDU.
bool File::has_extension_at(std::int64_t start) const {
  constexpr std::string_view sign = "XTENSION";
  return start < size() && sign.starts_with(bytes(start, std::min(size() - start, std::ssize(sign))));
}

Hdu File::read_hdu(std::int64_t start) const {
  Hdu hdu{{}, start, start};
  for (bool has_ended = false; !has_ended; hdu.data_start += block_bytes) {
    const std::string block = bytes(hdu.data_start, block_bytes);
    for (std::size_t place = 0; place < block.size() && !has_ended; place += card_length) {
      std::string card = block.substr(place, card_length);
      std::ranges::replace(card, '\0', ' ');  // Some cameras pad with it.
      has_ended = keyword_of(card) == "END";
      if (!has_ended) hdu.cards.push_back(std::move(card));
    }
  }
  hdu.end = hdu.data_start + round_up(data_bytes(hdu.cards, start == 0), block_bytes);
  if (hdu.end > size()) reject("the FITS file is cut short: it has {} bytes of {}", size(), hdu.end);

  const std::string kind = start == 0 ? "IMAGE" : text_of(hdu.cards, "XTENSION");
  hdu.is_compressed = kind == "BINTABLE" && text_of(hdu.cards, "ZIMAGE") == "T";
  if (hdu.is_compressed || kind == "IMAGE" || kind == "IUEIMAGE")
    hdu.shape = shape_of(hdu.cards, hdu.is_compressed ? "ZNAXIS" : "NAXIS");
  if (element_count(hdu.shape) == 0) hdu.shape.clear();
  hdu.name = text_of(hdu.cards, "EXTNAME");
  return hdu;
}

/// Mosaics number their chips by EXTVER, or in the name. There, and among images with no name, only the form
/// tells a further chip from a mask.
bool File::is_peer_of_first(std::size_t hdu) const {
  const Hdu& first = hdus_[images_.front()];
  const Hdu& other = hdus_[hdu];
  const std::string stem = stem_of(first);
  if (stem != stem_of(other)) return false;
  if (!stem.empty() && other.is_named(first.name)) return true;
  return other.shape.size() == first.shape.size() && other.bitpix() == first.bitpix();
}

Cards File::own_cards(std::size_t hdu) const {
  static const std::regex storage(
      R"(SIMPLE|XTENSION|BITPIX|NAXIS\d*|[PG]COUNT|GROUPS|BSCALE|BZERO|BLANK|CHECKSUM|DATASUM)");
  static const std::regex tiles(
      R"(TFIELDS|THEAP|T(TYPE|FORM|UNIT|SCAL|ZERO|NULL|DISP|DIM)\d+|Z(NAXIS\d*|(TILE|NAME|VAL)\d+|IMAGE|CMPTYPE|)"
      R"(BITPIX|MASKCMP|SIMPLE|TENSION|EXTEND|BLOCKED|[PG]COUNT|HECKSUM|DATASUM|QUANTIZ|DITHER0|BLANK|SCALE|ZERO))");
  Cards cards = hdus_[hdu].cards;
  remove_cards(cards, storage);
  if (hdus_[hdu].is_compressed) remove_cards(cards, tiles);
  while (!cards.empty() && trimmed(cards.back()).empty()) cards.pop_back();
  return cards;
}

Cards File::all_cards(std::size_t hdu) const {
  static const std::regex inheritance("INHERIT");
  static const std::regex primary_only("EXTEND|NEXTEND|EXTNAME|EXTVER|INHERIT");
  Cards cards = own_cards(hdu);
  if (hdu == 0 || text_of(cards, "INHERIT") != "T") return cards;
  remove_cards(cards, inheritance);
  Cards primary = own_cards(0);
  remove_cards(primary, primary_only);
  inherit(cards, primary);
  return cards;
}

}  // namespace faltung::io::fits
