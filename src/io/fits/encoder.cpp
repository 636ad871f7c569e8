/// Writes the HDUs of a FITS file in order: results as they come, and all else from the input.

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/fits/decoder.hpp"
#include "io/fits/parts.hpp"
#include "io/fits/storage.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::fits {
namespace {

/// A box of the companion on its new grid. What lies outside the old one is a gap, or 0 if it cannot be
/// marked.
void read_moved(Decoder& decoder, const ImageHeader& image, const Shape& start, const View& box) {
  const std::size_t rank = box.rank();
  const double gap =
      is_integer(image.type) ? image.nodata.value_or(0) : std::numeric_limits<double>::quiet_NaN();
  convert_on_host(ConstView(&gap, ElementType::float64, box.shape(), Strides(rank, 0)), box);
  std::vector<int> to_file(rank);
  Shape in_file(rank);
  Shape in_box(rank);
  Shape extents(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::size_t file_axis = image.changes.order.empty() ? axis : image.changes.order[axis];
    const std::int64_t first = start[axis] + image.offset_along(axis);
    to_file[file_axis] = static_cast<int>(axis);
    in_file[file_axis] = std::max<std::int64_t>(first, 0);
    in_box[axis] = in_file[file_axis] - first;
    extents[axis] =
        std::min(first + box.shape()[axis], decoder.header().shape[file_axis]) - in_file[file_axis];
    if (extents[axis] <= 0) return;
  }
  decoder.read(in_file, transposed(part_of(box, {in_box, extents}), to_file));
}

class FitsEncoder final : public Encoder {
 public:
  FitsEncoder(const Path& path, std::shared_ptr<const File> source, std::vector<Part> parts)
      : file_(path), source_(std::move(source)), parts_(std::move(parts)) {}

  void write(const ConstView& box) override {
    if (!is_in_result_) advance();
    for_each_piece(box.shape(), type_, [&](const Shape& start, const Shape& extents) {
      convert_on_host(part_of(box, {start, extents}), staged(extents));
      write_staged();
    });
  }

  void next_image() override { advance(); }

  void finish() override {
    advance();
    if (source_) copy(source_->hdus().back().end, source_->size());
    file_.close();
  }

 private:
  /// Up to the pixels of the next result, or to the end.
  void advance() {
    for (is_in_result_ = false; !is_in_result_; ++next_) {
      end_block('\0');
      if (next_ == parts_.size()) return;
      const Part& part = parts_[next_];
      if (!part.cards.empty()) write_header(part.cards);
      if (part.kind == Part::Kind::copy) {
        const Hdu& hdu = source_->hdus()[part.hdu];
        copy(part.cards.empty() ? hdu.start : hdu.data_start, hdu.end);
        continue;
      }
      type_ = stored_type(part.image.type);
      if (part.kind == Part::Kind::companion) write_companion(part);
      is_in_result_ = part.kind == Part::Kind::result;
    }
  }

  void write_header(const Cards& cards) {
    for (const std::string& card : cards) put(card);
    put("END");
    end_block(' ');
  }

  void write_companion(const Part& part) {
    const std::vector<std::size_t>& images = source_->images();
    const auto decoder = open_image(source_, std::ranges::find(images, part.hdu) - images.begin());
    for_each_piece(part.image.shape, type_, [&](const Shape& start, const Shape& extents) {
      read_moved(*decoder, part.image, start, staged(extents));
      write_staged();
    });
  }

  void copy(std::int64_t from, std::int64_t to) {
    constexpr std::int64_t chunk = power_of_two(20);
    for (; from < to; from += chunk) put(source_->bytes(from, std::min(chunk, to - from)));
  }

  View staged(const Shape& extents) {
    staging_.resize(element_count(extents) * size_of(type_));
    return {staging_.data(), type_, extents};
  }

  void write_staged() {
    encode(staging_, type_);
    put({reinterpret_cast<const char*>(staging_.data()), staging_.size()});
  }

  void end_block(char filling) { put(std::string(round_up(written_, block_bytes) - written_, filling)); }

  void put(std::string_view bytes) {
    file_.write(bytes.data(), bytes.size());
    written_ += std::ssize(bytes);
  }

  OutputFile file_;
  std::shared_ptr<const File> source_;
  std::vector<Part> parts_;
  std::size_t next_ = 0;
  bool is_in_result_ = false;
  ElementType type_ = ElementType::uint8;
  std::int64_t written_ = 0;
  std::vector<std::byte> staging_;
};

}  // namespace
}  // namespace faltung::io::fits

std::unique_ptr<faltung::io::Encoder> faltung::io::create_fits(const Path& path, const Contents& contents) {
  using namespace fits;
  const ImageHeader& first = contents.images.front();
  if (contents.source.empty())
    return std::make_unique<FitsEncoder>(path, nullptr, std::vector{lone_part(first)});
  // The reader has the source open, and unpacked if it is in gzip.
  const auto* const origin = std::any_cast<Origin>(&first.metadata);
  const auto source = origin != nullptr ? origin->file : std::make_shared<const File>(contents.source);
  return std::make_unique<FitsEncoder>(path, source, parts_of(source, contents));
}
