/// Reads the images of a FITS file through CFITSIO, which also undoes tile compression.

#include "io/fits/decoder.hpp"

#include <algorithm>
#include <limits>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/fits/axes.hpp"
#include "io/fits/plain_tiles.hpp"
#include "io/fits/storage.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::fits {
namespace {

constexpr std::size_t most_axes = 9;  // CFITSIO reads boxes of no more.
constexpr std::int64_t best_compression_ratio = 1 << 16;

int type_code(ElementType type) {
  using enum ElementType;
  constexpr auto codes = std::to_array<std::pair<ElementType, int>>({{uint8, TBYTE},
                                                                     {int8, TSBYTE},
                                                                     {int16, TSHORT},
                                                                     {uint16, TUSHORT},
                                                                     {int32, TINT},
                                                                     {uint32, TUINT},
                                                                     {int64, TLONGLONG},
                                                                     {uint64, TULONGLONG},
                                                                     {float32, TFLOAT},
                                                                     {float64, TDOUBLE}});
  return std::ranges::find(codes, type, &std::pair<ElementType, int>::first)->second;
}

template <class Wide>
void saturate(const View& dense, Wide least, Wide most) {
  for (Wide& value : std::span(dense.data<Wide>(), dense.size())) value = std::clamp(value, least, most);
}

/// Limits the values of a view that is twice as wide as `type`.
void saturate(const View& dense, ElementType type) {
  if (type == ElementType::uint8) saturate<std::int16_t>(dense, 0, 255);
  if (type == ElementType::int8) saturate<std::int16_t>(dense, -128, 127);
  if (type == ElementType::uint16) saturate<std::int32_t>(dense, 0, 65535);
}

ImageHeader describe(const std::shared_ptr<const File>& file, std::size_t number) {
  const Hdu& hdu = file->hdus()[number];
  if (hdu.shape.size() > most_axes)
    reject("the FITS image has {} axes; the limit is {}", hdu.shape.size(), most_axes);
  if (element_count(hdu.shape) / best_compression_ratio > hdu.end - hdu.data_start) {
    reject("the header claims {} pixels, more than {} bytes can hold", to_string(hdu.shape),
           hdu.end - hdu.data_start);
  }
  const Cards cards = file->all_cards(number);
  ImageHeader header = stored_header(hdu);
  describe_axes(cards, header);
  header.name = hdu.name;
  header.value_unit = text_of(cards, "BUNIT");
  header.metadata = Origin{file, number};
  return header;
}

class FitsDecoder final : public Decoder {
 public:
  FitsDecoder(std::shared_ptr<const File> file, std::size_t image) : file_(std::move(file)), cursor_(*file_) {
    select(image);
  }

  [[nodiscard]] std::vector<ImageEntry> images() const override {
    std::vector<ImageEntry> entries;
    for (const std::size_t hdu : file_->images())
      entries.push_back({file_->hdus()[hdu].name, file_->is_peer_of_first(hdu)});
    return entries;
  }

  void select(std::size_t image) override {
    image_ = image;
    const std::size_t hdu = file_->images()[image];
    header_ = describe(file_, hdu);
    cursor_.move_to(hdu);
    plain_tiles_.reset();
    if (PlainTiles::are_in(cursor_)) plain_tiles_.emplace(cursor_, header_.shape, header_.type);
    // CFITSIO only trades signed for unsigned, whatever it makes of the cards.
    const double zero = number_of(file_->hdus()[hdu].cards, "BZERO").value_or(0);
    call(fits_set_bscale, cursor_.get(), 1.0, header_.map.is_identity() ? zero : 0.0);
    are_streams_checked_ = false;
    is_sum_pending_ = has(file_->hdus()[hdu].cards, "DATASUM");
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  void read(const Shape& start, const View& destination) override {
    if (!are_streams_checked_) cursor_.check_streams();
    are_streams_checked_ = true;
    if (std::exchange(is_sum_pending_, false)) test_data_sum();
    if (plain_tiles_) return plain_tiles_->read(start, destination);
    const ElementType type = type_to_read();
    for_each_piece(destination.shape(), type, [&](Shape first, const Shape& extents) {
      const View piece = part_of(destination, {first, extents});
      std::ranges::transform(first, start, first.begin(), std::plus{});
      staging_.resize(piece.size() * size_of(type));
      const View dense(staging_.data(), type, extents);
      read_dense(first, dense);
      if (type != header_.type) saturate(dense, header_.type);
      convert_on_host(dense, piece);
    });
  }

 private:
  [[nodiscard]] const FITSfile& state() const { return *cursor_.get()->Fptr; }

  /// Lossy HCOMPRESS may leave the range of these types, which CFITSIO takes for an error.
  [[nodiscard]] ElementType type_to_read() const {
    if (state().compressimg == 0) return header_.type;
    if (size_of(header_.type) == 1) return ElementType::int16;
    const bool is_hcompress = state().compress_type == HCOMPRESS_1;
    return is_hcompress && header_.type == ElementType::uint16 ? ElementType::int32 : header_.type;
  }

  /// Many programs change the pixels and leave the sum, so a wrong one does not prove damage.
  void test_data_sum() {
    int data_verdict = 0;
    int hdu_verdict = 0;
    call(fits_verify_chksum, cursor_.get(), &data_verdict, &hdu_verdict);
    if (data_verdict >= 0) return;
    notes_.push_back(fmt::format(
        "the pixels of image {} do not match its DATASUM, so they were changed or damaged after it was taken",
        image_));
  }

  void read_dense(const Shape& start, const View& dense) {
    std::vector<long> first;
    std::vector<long> last;
    std::vector<long> step(start.size(), 1);
    for (std::size_t axis = start.size(); axis-- > 0;) {
      first.push_back(start[axis] + 1);
      last.push_back(start[axis] + dense.shape()[axis]);
    }
    // Only quantised floats need a value for blanks. CFITSIO would also put it in place of infinities.
    float single_nan = std::numeric_limits<float>::quiet_NaN();
    double double_nan = single_nan;
    void* blank = nullptr;
    if (state().compressimg != 0 && state().cn_zscale != 0)
      blank = dense.type() == ElementType::float32 ? static_cast<void*>(&single_nan) : &double_nan;
    int any_blank = 0;
    call(fits_read_subset, cursor_.get(), type_code(dense.type()), first.data(), last.data(), step.data(),
         blank, dense.data(), &any_blank);
  }

  std::shared_ptr<const File> file_;
  Cursor cursor_;
  std::size_t image_ = 0;
  ImageHeader header_;
  std::optional<PlainTiles> plain_tiles_;
  bool are_streams_checked_ = false;
  bool is_sum_pending_ = false;
  std::vector<std::string> notes_;
  std::vector<std::byte> staging_;
};

}  // namespace

std::unique_ptr<Decoder> open_image(std::shared_ptr<const File> file, std::size_t image) {
  return std::make_unique<FitsDecoder>(std::move(file), image);
}

}  // namespace faltung::io::fits

std::unique_ptr<faltung::io::Decoder> faltung::io::open_fits(const Path& path) {
  return fits::open_image(std::make_shared<const fits::File>(path), 0);
}
