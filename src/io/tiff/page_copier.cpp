#include "io/tiff/page_copier.hpp"

#include <numeric>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::io::tiff {
namespace {

using Integers = std::vector<std::uint64_t>;

constexpr std::uint64_t buffer_bytes = power_of_two(20);

/// A strip or tile of no bytes is absent from a sparse file.
struct Pieces {
  std::uint16_t tag;  ///< The one for `offsets`.
  Integers offsets;
  Integers lengths;

  explicit Pieces(const Tags& tags)
      : tag(tags.has(TIFFTAG_TILEOFFSETS) ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS),
        offsets(tags.integers(tag)),
        lengths(
            tags.integers(tag == TIFFTAG_TILEOFFSETS ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS)) {
    if (offsets.size() != lengths.size())
      reject("a page of the input cannot be copied: its strips have no lengths");
  }

  [[nodiscard]] std::uint64_t bytes() const { return std::reduce(lengths.begin(), lengths.end()); }
};

std::uint64_t plane_bytes(const Page& page) {
  return element_count(page.shape.shape()) * (page.shape.bits / 8);
}

}  // namespace

void PageCopier::copy_pixels(const Page& page, std::int64_t planes, OutputFile& output,
                             std::uint64_t& position) {
  if (!starts_.emplace(page.position, position).second) return;
  Pieces pieces(source_.tags(
      page, {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS}));
  if (planes > 1) {
    if (pieces.bytes() != plane_bytes(page) || pieces.offsets.empty())
      reject("an image of the input claims {} pages, but has one", planes);
    pieces.lengths = {planes * plane_bytes(page)};
  }
  for (std::size_t piece = 0; piece < pieces.lengths.size(); ++piece)
    copy_bytes(pieces.offsets[piece], pieces.lengths[piece], output);
  position += pieces.bytes();
}

void PageCopier::redirect(Tags& tags, const Page& page, std::int64_t plane) const {
  Pieces pieces(tags);
  std::uint64_t position = starts_.at(page.position) + plane * plane_bytes(page);
  for (std::size_t piece = 0; piece < pieces.offsets.size(); ++piece) {
    pieces.offsets[piece] = pieces.lengths[piece] == 0 ? 0 : position;
    position += pieces.lengths[piece];
  }
  tags.set_integers(pieces.tag, TIFF_LONG8, pieces.offsets);
  tags.erase({TIFFTAG_SUBIFD, TIFFTAG_FREEOFFSETS, TIFFTAG_FREEBYTECOUNTS, TIFFTAG_JPEGIFOFFSET,
              TIFFTAG_JPEGIFBYTECOUNT});
  for (const std::uint16_t tag : tags_with_positions) tags.erase({tag});
}

void PageCopier::copy_bytes(std::uint64_t start, std::uint64_t bytes, OutputFile& output) {
  source_.bytes().require(start, bytes);
  for (std::uint64_t done = 0; done < bytes; done += buffer_.size()) {
    buffer_.resize(std::min(bytes - done, buffer_bytes));
    source_.bytes().read(static_cast<std::int64_t>(start + done), std::ssize(buffer_), buffer_.data());
    output.write(buffer_.data(), buffer_.size());
  }
}

}  // namespace faltung::io::tiff
