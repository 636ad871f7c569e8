/// Reads the first image of a FITS file through CFITSIO, which also undoes tile compression and gzip.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "convert/host_copy.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/codec.hpp"
#include "io/fits/cards.hpp"
#include "io/fits/cfitsio.hpp"
#include "io/fits/metadata.hpp"

namespace faltung::io {
namespace {

using fits::call;
using fits::Cards;

constexpr int most_axes = 9;  // CFITSIO reads boxes of no more.
constexpr std::int64_t best_compression_ratio = 1 << 16;

struct CloseFits {
  void operator()(fitsfile* file) const {
    int ignored = 0;
    fits_close_file(file, &ignored);
  }
};

struct FreeText {
  void operator()(char* text) const {
    int ignored = 0;
    fits_free_memory(text, &ignored);
  }
};

/// How CFITSIO and the standard name an element type.
struct Storage {
  ElementType type;
  int bits;
  double zero;
  int code;
};

constexpr auto storages = std::to_array<Storage>({{ElementType::uint8, 8, 0, TBYTE},
                                                  {ElementType::int8, 8, -128, TSBYTE},
                                                  {ElementType::int16, 16, 0, TSHORT},
                                                  {ElementType::uint16, 16, 0x1p15, TUSHORT},
                                                  {ElementType::int32, 32, 0, TINT},
                                                  {ElementType::uint32, 32, 0x1p31, TUINT},
                                                  {ElementType::int64, 64, 0, TLONGLONG},
                                                  {ElementType::uint64, 64, 0x1p63, TULONGLONG},
                                                  {ElementType::float32, -32, 0, TFLOAT},
                                                  {ElementType::float64, -64, 0, TDOUBLE}});

std::optional<Storage> find_storage(int bits, double zero) {
  for (const Storage& storage : storages) {
    if (storage.bits == bits && storage.zero == zero) return storage;
  }
  return {};
}

/// The axes past the first two are a batch where they run over time, polarisation or the spectrum.
std::string axis_names(const Cards& cards, std::size_t rank) {
  constexpr auto channels =
      std::to_array<std::string_view>({"STOK", "FREQ", "ENER", "WAVN", "VRAD", "WAVE", "VOPT", "ZOPT", "AWAV",
                                       "VELO", "BETA", "FELO", "RGB"});
  std::string names;
  for (std::size_t axis = rank; axis > 0; --axis) {
    const std::string_view kind = fits::text_of(cards, fmt::format("CTYPE{}", axis)).substr(0, 4);
    if (axis <= 2) {
      names += axis == 1 ? 'X' : 'Y';
    } else if (kind == "TIME" || kind == "UTC") {
      names += 'T';
    } else {
      names += std::ranges::find(channels, kind) != channels.end() ? 'C' : 'Q';
    }
  }
  return names;
}

class FitsDecoder final : public Decoder {
 public:
  explicit FitsDecoder(const Path& path) {
    // Any other call, or a relative name, would read brackets, a tilde or leading spaces as instructions.
    fitsfile* opened = nullptr;
    call(fits_open_diskfile, &opened, absolute(path).c_str(), READONLY);
    file_.reset(opened);
    const Cards primary = current_cards();
    move_to_first_image();
    Cards cards = current_cards();
    choose_type(cards);
    require_data();
    fits::require_supported_tiles(file_.get());
    fits::check_tiles(file_.get());
    if (fits::text_of(cards, "INHERIT") == "T") inherit(cards, primary);
    header_.axes = axis_names(cards, header_.shape.size());
    std::erase_if(cards, fits::describes_storage);
    header_.metadata = FitsMetadata{std::move(cards)};
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    for_each_piece(destination.shape(), header_.type, [&](Shape first, const Shape& extents) {
      const View piece = box_of(destination, first, extents);
      std::ranges::transform(first, start, first.begin(), std::plus{});
      staging_.resize(piece.size() * size_of(header_.type));
      const View dense(staging_.data(), header_.type, extents);
      read_dense(first, dense);
      convert_on_host(dense, piece);
    });
  }

 private:
  /// For a compressed image, the header that it would have uncompressed.
  Cards current_cards() {
    char* text = nullptr;
    int count = 0;
    call(fits_convert_hdr2str, file_.get(), 0, nullptr, 0, &text, &count);
    const std::unique_ptr<char, FreeText> owner(text);
    Cards cards;
    for (std::string_view rest(text); rest.size() >= fits::card_length;
         rest.remove_prefix(fits::card_length)) {
      cards.emplace_back(rest.substr(0, fits::card_length));
    }
    return cards;
  }

  static void inherit(Cards& cards, const Cards& primary) {
    const Cards own = cards;
    bool wanted = false;
    for (const std::string& card : primary) {
      const std::string_view keyword = fits::keyword_of(card);
      if (keyword != "CONTINUE") {
        wanted = keyword == "HIERARCH" || std::ranges::find(own, keyword, fits::keyword_of) == own.end();
      }
      if (wanted) cards.push_back(card);
    }
  }

  Shape current_shape() {
    int kind = 0;
    call(fits_get_hdu_type, file_.get(), &kind);
    int rank = 0;
    if (kind == IMAGE_HDU) call(fits_get_img_dim, file_.get(), &rank);
    if (rank > most_axes) reject("the FITS image has {} axes; the limit is {}", rank, most_axes);
    std::vector<LONGLONG> extents(rank);
    if (rank > 0) call(fits_get_img_sizell, file_.get(), rank, extents.data());
    return {extents.rbegin(), extents.rend()};
  }

  void move_to_first_image() {
    while ((header_.shape = current_shape()).empty() || element_count(header_.shape) == 0) {
      if (data_range().end == file_->Fptr->logfilesize) reject("the FITS file holds no image");
      fits::check_next_header(file_.get(), data_range().size());
      call(fits_movrel_hdu, file_.get(), 1, nullptr);
    }
  }

  ByteRange data_range() {
    LONGLONG begin = 0;
    LONGLONG end = 0;
    call(fits_get_hduaddrll, file_.get(), nullptr, &begin, &end);
    return {begin, end};
  }

  void require_data() {
    const ByteRange data = data_range();
    const std::int64_t size = file_->Fptr->logfilesize;
    if (data.end > size) reject("the FITS file is cut short: it has {} bytes of {}", size, data.end);
    if (element_count(header_.shape) / best_compression_ratio > data.size()) {
      reject("the header claims {} pixels, more than {} bytes can hold", to_string(header_.shape),
             data.size());
    }
  }

  /// Scaled integers, and those with a marker for missing values, become floats of the width astropy gives.
  void choose_type(const Cards& cards) {
    int bits = 0;
    call(fits_get_img_type, file_.get(), &bits);
    const double scale = fits::number_of(cards, "BSCALE").value_or(1);
    const double zero = fits::number_of(cards, "BZERO").value_or(0);
    const bool quantised = file_->Fptr->compressimg != 0 && file_->Fptr->cn_zscale != 0;
    has_blanks_ = bits > 0 ? !fits::text_of(cards, "BLANK").empty() : quantised;
    std::optional<Storage> storage = find_storage(bits, zero);
    if (!storage || scale != 1 || has_blanks_) {
      storage = find_storage(std::abs(bits) == 64 || bits == 32 ? -64 : -32, 0);
      call(fits_set_bscale, file_.get(), 1.0, 0.0);
      scale_ = scale;
      zero_ = zero;
    }
    header_.type = storage->type;
    type_code_ = storage->code;
  }

  template <class Real>
  void read_floats(long* first, long* last, long* step, const View& dense) {
    // Asked for a blank value, CFITSIO would also put it in place of infinities.
    Real blank = has_blanks_ ? std::numeric_limits<Real>::quiet_NaN() : 0;
    int any_blank = 0;
    call(fits_read_subset, file_.get(), type_code_, first, last, step, &blank, dense.data(), &any_blank);
    if (scale_ == 1 && zero_ == 0) return;
    for (Real& value : std::span(dense.data<Real>(), dense.size())) {
      value = value * static_cast<Real>(scale_) + static_cast<Real>(zero_);
    }
  }

  void read_dense(const Shape& start, const View& dense) {
    std::vector<long> first;
    std::vector<long> last;
    std::vector<long> step(start.size(), 1);
    for (std::size_t axis = start.size(); axis-- > 0;) {
      first.push_back(start[axis] + 1);
      last.push_back(start[axis] + dense.shape()[axis]);
    }
    if (type_code_ == TFLOAT) return read_floats<float>(first.data(), last.data(), step.data(), dense);
    if (type_code_ == TDOUBLE) return read_floats<double>(first.data(), last.data(), step.data(), dense);
    int any_blank = 0;
    call(fits_read_subset, file_.get(), type_code_, first.data(), last.data(), step.data(), nullptr,
         dense.data(), &any_blank);
  }

  std::unique_ptr<fitsfile, CloseFits> file_;
  ImageHeader header_;
  int type_code_ = 0;
  bool has_blanks_ = false;
  double scale_ = 1;
  double zero_ = 0;
  std::vector<std::byte> staging_;
};

}  // namespace

std::unique_ptr<Decoder> open_fits(const Path& path) { return std::make_unique<FitsDecoder>(path); }

}  // namespace faltung::io
