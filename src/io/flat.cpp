#include "io/flat.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

template <class Word, class Swap>
void swap_words(std::span<std::byte> bytes, Swap swap) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[offset], sizeof(Word));
    word = swap(word);
    std::memcpy(&bytes[offset], &word, sizeof(Word));
  }
}

class FlatDecoder final : public Decoder {
 public:
  FlatDecoder(InputFile file, ImageHeader header, const FlatLayout& layout)
      : file_(std::move(file)), header_(std::move(header)), layout_(layout), stored_shape_(header_.shape) {
    file_.require(layout.offset, element_count(header_.shape) * size_of(header_.type));
    if (layout.fortran_order) std::ranges::reverse(stored_shape_);
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    if (!layout_.fortran_order) return read_stored(start, destination);
    std::vector<int> reversed(start.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    read_stored({start.rbegin(), start.rend()}, transposed(destination, reversed));
  }

 private:
  void read_stored(const Shape& start, const View& destination) {
    for_each_piece(destination.shape(), header_.type, [&](Shape first, const Shape& extents) {
      const View piece = part_of(destination, {first, extents});
      std::ranges::transform(first, start, first.begin(), std::plus{});
      if (piece.type() == header_.type && is_dense(piece)) return read_dense(first, extents, piece.data());
      staging_.resize(piece.size() * size_of(header_.type));
      read_dense(first, extents, staging_.data());
      convert_on_host(ConstView(staging_.data(), header_.type, extents), piece);
    });
  }

  /// One read for each run of elements that are neighbours in the file.
  void read_dense(const Shape& start, const Shape& extents, std::byte* destination) const {
    for_each_run(stored_shape_, header_.type, start, extents,
                 [&](std::int64_t offset, std::int64_t run_bytes) {
                   file_.read(layout_.offset + offset, run_bytes, destination);
                   if (layout_.big_endian) swap_bytes({destination, destination + run_bytes}, header_.type);
                   destination += run_bytes;
                 });
  }

  InputFile file_;
  ImageHeader header_;
  FlatLayout layout_;
  Shape stored_shape_;
  std::vector<std::byte> staging_;
};

class FlatEncoder final : public Encoder {
 public:
  FlatEncoder(const Path& path, FlatContents contents) : file_(path), contents_(std::move(contents)) {
    file_.write(contents_.prefix.data(), contents_.prefix.size());
  }

  void write(const ConstView& box) override {
    if (!contents_.encode && box.type() == contents_.type && is_dense(box)) {
      return file_.write(box.data(), box.size() * size_of(box.type()));
    }
    for_each_piece(box.shape(), contents_.type, [&](const Shape& start, const Shape& extents) {
      staging_.resize(element_count(extents) * size_of(contents_.type));
      convert_on_host(part_of(box, {start, extents}), View(staging_.data(), contents_.type, extents));
      if (contents_.encode) contents_.encode(staging_);
      file_.write(staging_.data(), staging_.size());
    });
  }

  void finish() override {
    file_.write(contents_.suffix.data(), contents_.suffix.size());
    file_.close();
  }

 private:
  OutputFile file_;
  FlatContents contents_;
  std::vector<std::byte> staging_;
};

}  // namespace

void swap_bytes(std::span<std::byte> elements, ElementType type) {
  const std::int64_t width = size_of(type) / (is_complex(type) ? 2 : 1);
  if (width == 2) swap_words<std::uint16_t>(elements, [](auto word) { return __builtin_bswap16(word); });
  if (width == 4) swap_words<std::uint32_t>(elements, [](auto word) { return __builtin_bswap32(word); });
  if (width == 8) swap_words<std::uint64_t>(elements, [](auto word) { return __builtin_bswap64(word); });
}

std::unique_ptr<Decoder> open_flat(InputFile file, ImageHeader header, const FlatLayout& layout) {
  return std::make_unique<FlatDecoder>(std::move(file), std::move(header), layout);
}

std::unique_ptr<Encoder> create_flat(const Path& path, FlatContents contents) {
  return std::make_unique<FlatEncoder>(path, std::move(contents));
}

}  // namespace faltung::io
