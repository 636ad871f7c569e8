#include "io/tiff/part.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/calibration.hpp"

namespace faltung::io::tiff {
namespace {

Part result_of(ImageHeader header, const Series* source) {
  Part part{Part::Kind::result, source, std::move(header)};
  if (part.header.type == ElementType::boolean) part.header.type = ElementType::uint8;
  if (source == nullptr) return part;
  part.place = source->pages.front().number;
  if (source->role == Role::image) return part;
  // What was made from a preview is an image in its own right.
  part.place = std::numeric_limits<std::size_t>::max();
  if (movement_of(part.header).keeps_samples) part.kind = Part::Kind::repeat;
  return part;
}

/// `owner` is the result that replaces the image which the series belongs to, or null.
bool is_still_true(const Series& series, const Part* owner) {
  if (owner == nullptr || series.role == Role::attachment) return true;
  const Movement movement = movement_of(owner->header);
  if (series.role == Role::mask && !movement.keeps_grid)
    reject("the transparency mask cannot follow the image's new axes; write .npy to leave it out");
  return series.role == Role::mask || movement.keeps_samples;
}

/// The tables of JPEG's first scheme lie anywhere in the file.
bool can_be_copied(const TiffFile& file, const Series& series) {
  return file.tags(series.pages.front(), {TIFFTAG_COMPRESSION}).integer(TIFFTAG_COMPRESSION, 0) !=
         COMPRESSION_OJPEG;
}

}  // namespace

const TiffMetadata& Part::inherited() const {
  static const TiffMetadata nothing;
  if (const TiffMetadata* const metadata = metadata_of(header)) return *metadata;
  return is_result() ? nothing : source->metadata;
}

const Page* Part::origin(std::int64_t page) const {
  if (source == nullptr) return nullptr;
  if (!is_result()) return &source->pages[source->single_directory ? 0 : page];
  const bool is_alike = std::ssize(source->pages) == page_count(source->shape, source->axes);
  const std::optional<std::int64_t> found = is_alike ? source_page(header, page) : std::nullopt;
  return found ? &source->pages[*found] : nullptr;
}

const ImageHeader& Part::load_header(TiffFile* file) {
  if (!is_result() && header.shape.empty()) header = header_of(*file, *source);
  return header;
}

std::int64_t Part::pages() const {
  if (kind != Kind::copy) return kind == Kind::result ? page_count(header.shape, header.axes) : 0;
  if (!source->single_directory) return std::ssize(source->pages);
  return element_count(source->shape) / element_count(source->pages.front().shape.shape());
}

std::vector<Part> list_parts(const Contents& contents, TiffFile* source, const std::vector<Series>& all) {
  std::vector<Part> parts;
  parts.reserve(contents.images.size() + all.size());
  std::vector<const Part*> results(all.size());
  for (std::size_t image = 0; image < contents.images.size(); ++image) {
    const Series* const series = source != nullptr ? &all.at(contents.replaced.at(image)) : nullptr;
    parts.push_back(result_of(contents.images[image], series));
    if (series != nullptr && series->role == Role::image) results[contents.replaced[image]] = &parts.back();
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Series& series = all[index];
    const bool is_image = series.role == Role::image;
    if (is_image ? results[index] != nullptr : !is_still_true(series, results[series.owner])) continue;
    if (series.is_nested || (series.role == Role::preview && !can_be_copied(*source, series))) continue;
    if (!series.refusal.empty()) reject("image {} cannot be copied: {}", index, series.refusal);
    if (!can_be_copied(*source, series)) reject("image {} cannot be copied: it is old-style JPEG", index);
    const std::size_t owner_place = is_image ? 0 : all[series.owner].pages.front().number;
    parts.push_back({.kind = Part::Kind::copy,
                     .source = &series,
                     .place = std::max(series.pages.front().number, owner_place)});
  }
  return parts;
}

std::vector<Part*> in_file_order(std::vector<Part>& parts) {
  std::vector<Part*> order;
  for (Part& part : parts) {
    if (part.kind != Part::Kind::repeat) order.push_back(&part);
  }
  std::ranges::stable_sort(order, {}, &Part::place);
  return order;
}

}  // namespace faltung::io::tiff
