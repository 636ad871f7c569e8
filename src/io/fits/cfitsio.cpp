#include "io/fits/cfitsio.hpp"

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "io/fits/tile_streams.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

void require_between(const Cards& cards, const std::string& keyword, std::int64_t least,
                     std::int64_t most = std::numeric_limits<int>::max()) {
  if (!has(cards, keyword)) return;
  const std::string text = text_of(cards, keyword);
  const auto value = parse_number<std::int64_t>(text);
  if (!value || *value < least || *value > most)
    reject("the FITS file is damaged: {} is '{}'", keyword, excerpt(text));
}

/// Whether a card's value would overflow one of CFITSIO's buffers. These hold 69 letters of a column's name,
/// and 28 of a value in the message that it is no integer.
bool is_too_long(std::string card, bool is_column_name) {
  std::array<char, FLEN_CARD> value{};
  call(fits_parse_value, card.data(), value.data(), nullptr);
  return is_column_name ? value[0] != '\'' && value[69] != 0 : value[28] != 0;
}

std::string stored_card(const File& file, const Hdu& hdu, std::size_t place) {
  return file.bytes(hdu.start + static_cast<std::int64_t>(place * card_length), card_length);
}

/// CFITSIO also takes these keywords in lower case, out of their columns and from a repeated card, and it
/// ends a card at a NUL. The checks below would miss all that.
void check_keywords(const File& file, const Hdu& hdu) {
  static const std::regex trusted(
      R"([pg]count|z?blank|z(image|cmptype|bitpix|dither0|naxis\d*|(tile|val)\d+))");
  for (std::size_t place = 0; place < hdu.cards.size(); ++place) {
    std::string card = fmt::format("{:<{}}", stored_card(file, hdu, place).c_str(), card_length);
    std::array<char, FLEN_CARD> letters{};
    int length = 0;
    call(fits_get_keyname, card.data(), letters.data(), &length);
    // It overlooks an illegal letter in a table, but not in the plain image that the cards pass to.
    if (hdu.is_compressed) call(fits_test_record, letters.data());
    const std::string name = letters.data();
    const auto is_sound = [&] {
      if (!std::regex_match(lower_case(name), trusted))
        return !name.starts_with("TTYPE") || !is_too_long(card, true);
      return card.starts_with(fmt::format("{:<8}=", name)) && std::ranges::max(name) <= 'Z' &&
             value_of(card) == text_of(hdu.cards, name) && !is_too_long(card, false);
    };
    if (!is_sound())
      reject("the FITS file is damaged: a card {} is malformed or contradicts another", excerpt(name));
  }
}

void check_compression(const Hdu& hdu) {
  if (hdu.shape.size() > MAX_COMPRESS_DIM)
    reject("a tile-compressed FITS image has {} axes; the limit is {}", hdu.shape.size(), MAX_COMPRESS_DIM);
  require_between(hdu.cards, "NAXIS1", 8);  // A row has a descriptor, so the file's size bounds their number.
  for (int axis = 1; axis <= MAX_COMPRESS_DIM; ++axis) {
    require_between(hdu.cards, fmt::format("ZNAXIS{}", axis), 1);
    require_between(hdu.cards, fmt::format("ZTILE{}", axis), 1);
  }
  const std::string kind = text_of(hdu.cards, "ZCMPTYPE");
  if (kind.starts_with("RICE")) require_between(hdu.cards, "ZVAL1", 1, power_of_two(16));
  if (text_of(hdu.cards, "ZQUANTIZ") != "NO_DITHER") require_between(hdu.cards, "ZDITHER0", 0);
  constexpr auto known = std::to_array<std::string_view>(
      {"RICE_1", "RICE_ONE", "GZIP_1", "GZIP_2", "PLIO_1", "HCOMPRESS_1", "NOCOMPRESS"});
  if (std::ranges::find(known, kind) == known.end())
    reject("FITS tiles of the kind '{}' are not supported", excerpt(kind));
}

/// CFITSIO takes the first cards by their places, and goes on with unset numbers after one that it cannot
/// read.
void check_table(const File& file, const Hdu& hdu) {
  constexpr std::array first{"XTENSION", "BITPIX", "NAXIS",  "NAXIS1",
                             "NAXIS2",   "PCOUNT", "GCOUNT", "TFIELDS"};
  static const std::regex count(R"(= *\+?\d{1,18}([ /\0][^]*)?)");
  for (std::size_t place = 1; place < first.size(); ++place) {
    const std::string card = stored_card(file, hdu, place);
    if (!card.starts_with(fmt::format("{:<8}", first[place])) ||
        !std::regex_match(card.substr(keyword_length), count))
      reject("the FITS file is damaged: card {} of a table is not {} with a count", place + 1, first[place]);
  }
  if (!stored_card(file, hdu, hdu.cards.size()).starts_with("END"))
    reject("the FITS file is damaged: a table's END is out of place");
  require_between(hdu.cards, "TFIELDS", 0, 999);
  check_keywords(file, hdu);
  if (text_of(hdu.cards, "ZIMAGE").starts_with('T')) check_compression(hdu);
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

/// A PLIO tile states where its instructions start and end, in words of 16 bits.
void check_plio_tile(fitsfile* file, LONGLONG row, LONGLONG length) {
  std::array<short, 5> start{};
  call(fits_read_col_sht, file, file->Fptr->cn_compressed, row, 1, std::min<LONGLONG>(length, start.size()),
       0, start.data(), nullptr);
  const bool is_old_form = start[2] > 0;
  if (length < (is_old_form ? 3 : 5) || (!is_old_form && start[1] < 0) ||
      (is_old_form ? start[2] : start[4] * power_of_two(15) + start[3]) > length)
    reject("the FITS file is damaged: tile {} claims more words than it has", row);
}

/// The number of elements that a tile has in a column. They must lie in the heap.
LONGLONG checked_length(fitsfile* file, int column, LONGLONG row) {
  const FITSfile& image = *file->Fptr;
  LONGLONG length = 0;
  LONGLONG offset = 0;
  call(fits_read_descriptll, file, column, row, &length, &offset);
  const LONGLONG heap = image.rowlength * image.numrows + image.heapsize - std::max(image.heapstart, 0LL);
  // The tens of a type's code are its bytes.
  const int width = std::max(std::abs(image.tableptr[column - 1].tdatatype) / 10, 1);
  if (length != 0 && (length < 0 || offset < 0 || offset > heap || length > (heap - offset) / width))
    reject("the FITS file is damaged: tile {} lies outside the heap of its table", row);
  return length;
}

void check_tile(fitsfile* file, LONGLONG row) {
  const FITSfile& image = *file->Fptr;
  if (const LONGLONG length = checked_length(file, image.cn_compressed, row); length > 0) {
    if (image.compress_type == PLIO_1) check_plio_tile(file, row, length);
  } else if (image.cn_uncompressed > 0) {
    const std::int64_t pixels = pixels_in_tile(image, row - 1);
    if (checked_length(file, image.cn_uncompressed, row) != pixels)
      reject("the FITS file is damaged: tile {} does not hold its {} pixels", row, pixels);
  } else if (image.cn_gzip_data > 0) {
    checked_length(file, image.cn_gzip_data, row);
  }
}

void check_tiles(fitsfile* file, const Hdu& hdu) {
  FITSfile& image = *file->Fptr;
  require_between(hdu.cards, "THEAP", image.rowlength * image.numrows, hdu.end - hdu.data_start);
  // Its buffers would have the size of a whole tile, however far that reaches beyond the image.
  image.maxtilelen = pixels_in_tile(image, 0);
  if (image.maxtilelen > std::numeric_limits<int>::max())
    reject("FITS tiles of 2^31 pixels or more are not supported");
  for (LONGLONG row = 1; row <= image.numrows; ++row) check_tile(file, row);
}

[[noreturn]] void reject_contradiction(std::size_t hdu) {
  reject("the FITS file is damaged: the cards up to HDU {} contradict each other", hdu);
}

/// Moves to an HDU, and returns where CFITSIO will look for the next.
std::int64_t enter(fitsfile* file, std::size_t number, const Hdu& hdu) {
  call(fits_movabs_hdu, file, static_cast<int>(number + 1), nullptr);
  LONGLONG data_start = 0;
  LONGLONG end = 0;
  call(fits_get_hduaddrll, file, nullptr, &data_start, &end);
  if (data_start != hdu.data_start) reject_contradiction(number);
  return end;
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
  const std::vector<Hdu>& hdus = file_.hdus();
  // One at a time, so that CFITSIO reads no header but those that were checked.
  for (; checked_ < hdu; ++checked_) {
    const Hdu& next = hdus[checked_ + 1];
    if (enter(handle_, checked_, hdus[checked_]) != next.start) reject_contradiction(checked_);
    if (text_of(next.cards, "XTENSION").ends_with("TABLE")) check_table(file_, next);
  }
  enter(handle_, hdu, hdus[hdu]);
  if ((handle_->Fptr->compressimg != 0) != hdus[hdu].is_compressed) reject_contradiction(hdu);
  if (hdus[hdu].is_compressed) check_tiles(handle_, hdus[hdu]);
}

void Cursor::check_streams() const {
  const FITSfile& image = *handle_->Fptr;
  const bool is_rice = image.compress_type == RICE_1;
  if (image.compressimg == 0 || (!is_rice && image.compress_type != HCOMPRESS_1)) return;
  std::string stream;
  for (LONGLONG row = 1; row <= image.numrows; ++row) {
    stream.resize(checked_length(handle_, image.cn_compressed, row));
    if (stream.empty()) continue;  // The tile is in another column.
    call(fits_read_col, handle_, TBYTE, image.cn_compressed, row, 1, std::ssize(stream), nullptr,
         stream.data(), nullptr);
    const std::int64_t pixels = pixels_in_tile(image, row - 1);
    if (!(is_rice ? is_whole_rice_stream(stream, pixels, image.rice_blocksize, image.rice_bytepix)
                  : is_whole_hcompress_stream(stream, pixels)))
      reject("the FITS file is damaged: tile {} does not hold its {} pixels", row, pixels);
  }
}

}  // namespace faltung::io::fits
