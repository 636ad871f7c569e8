/// Writes all pixels first and all directories after them. libtiff would put a directory after each page, but
/// ImageJ reads a stack's pixels as one run. Results are uncompressed strips.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"
#include "io/tiff/directory.hpp"
#include "io/tiff/page_copier.hpp"
#include "io/tiff/page_tags.hpp"
#include "io/tiff/part.hpp"
#include "io/tiff/private_tags.hpp"
#include "io/value_map.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

using namespace tiff;

constexpr std::uint64_t classic_limit = power_of_two(32);

/// The SubIFDs of a page of the part that are still true.
std::vector<const Page*> nested_in(const Part& part, const Page* origin) {
  std::vector<const Page*> kept;
  if (origin == nullptr || origin->nested.empty()) return kept;
  const bool keeps_previews = part.kind == Part::Kind::copy || movement_of(part.header).keeps_samples;
  for (const Page& nested : origin->nested) {
    if (keeps_previews || role_of_nested(nested, *origin) != Role::preview) kept.push_back(&nested);
  }
  return kept;
}

class TiffEncoder final : public Encoder {
 public:
  TiffEncoder(const Path& path, const Contents& contents, bool as_ome) : file_(path) {
    if (!contents.source.empty()) {
      all_ = list_series(source_.emplace(contents.source), contents.source);
      copier_.emplace(*source_);
    }
    TiffFile* const source = source_ ? &*source_ : nullptr;
    parts_ = list_parts(contents, source, all_);
    describe_parts(parts_, source, as_ome);
    const TiffMetadata* const metadata = metadata_of(contents.images.front());
    encoding_.big_endian =
        source_ ? source_->encoding().big_endian : metadata != nullptr && metadata->big_endian;
    append(file_header(encoding_, 0));
    parts_.front().position = position_;
  }

  void write(const ConstView& box) override {
    const Part& part = parts_[current_];
    if (part.kind == Part::Kind::repeat) return;
    const ElementType type = part.header.type;
    position_ += box.size() * size_of(type);
    if (!encoding_.big_endian && !part.unmapped && box.type() == type && is_dense(box))
      return file_.write(box.data(), box.size() * size_of(type));
    for_each_piece(box.shape(), type, [&](const Shape& start, const Shape& extents) {
      staging_.resize(element_count(extents) * size_of(type));
      const View stored(staging_.data(), type, extents);
      if (part.unmapped) {
        const Array numbers(part.unmapped->type, extents);
        convert_on_host(part_of(box, {start, extents}), numbers);
        convert_on_host(apply_map(numbers, *part.unmapped), stored);
      } else {
        convert_on_host(part_of(box, {start, extents}), stored);
      }
      if (encoding_.big_endian) swap_bytes(staging_, type);
      file_.write(staging_.data(), staging_.size());
    });
  }

  void next_image() override {
    align();
    parts_.at(++current_).position = position_;
  }

  void finish() override {
    copy_pixels();
    align();
    const std::uint64_t start = position_;
    encoding_.big = start >= classic_limit;
    if (write_directories(start) >= classic_limit && !encoding_.big) {
      encoding_.big = true;
      write_directories(start);
    }
    seek(0);
    append(file_header(encoding_, start));
    file_.close();
  }

 private:
  void append(const std::string& bytes) {
    file_.write(bytes.data(), bytes.size());
    position_ += bytes.size();
  }

  void align() { append(std::string(-position_ % 8, '\0')); }

  void seek(std::uint64_t position) {
    if (fseeko(file_.stream(), static_cast<off_t>(position), SEEK_SET) != 0) OutputFile::fail_to_write();
    position_ = position;
  }

  void copy_pixels() {
    for (const Part& part : parts_) {
      if (part.kind != Part::Kind::copy) continue;
      align();
      for (const Page& page : part.source->pages)
        copier_->copy_pixels(page, part.source->single_directory ? part.pages() : 1, file_, position_);
    }
    for (const Part& part : parts_) {
      for (std::int64_t page = 0; page < part.pages(); ++page) {
        for (const Page* nested : nested_in(part, part.origin(page)))
          copier_->copy_pixels(*nested, 1, file_, position_);
      }
    }
  }

  /// Returns where they end.
  std::uint64_t write_directories(std::uint64_t start) {
    seek(start);
    DirectoryChain chain(encoding_, start, [&](const std::string& bytes) { append(bytes); });
    for (const auto& [part, page] : page_order()) chain.add(tags_of(*part, page));
    return chain.finish();
  }

  /// Where no description counts on their order, the pages of several series may alternate as they did.
  [[nodiscard]] std::vector<std::pair<const Part*, std::int64_t>> page_order() {
    std::vector<std::pair<const Part*, std::int64_t>> pages;
    bool keeps_order = true;
    for (const Part* part : in_file_order(parts_)) {
      for (std::int64_t page = 0; page < part->pages(); ++page) {
        pages.emplace_back(part, page);
        keeps_order = keeps_order && part->dialect == Dialect::plain && part->origin(page) != nullptr;
      }
    }
    if (keeps_order)
      std::ranges::stable_sort(pages, {},
                               [](const auto& entry) { return entry.first->origin(entry.second)->number; });
    return pages;
  }

  [[nodiscard]] Tags tags_of(const Part& part, std::int64_t page) const {
    const Page* const origin = part.origin(page);
    Tags tags = part.kind == Part::Kind::copy ? copied_tags(part, page) : result_tags(part, page);
    for (const Page* nested : nested_in(part, origin)) {
      Tags& child = tags.entries[TIFFTAG_SUBIFD].children.emplace_back(source_->tags(*nested));
      copier_->redirect(child, *nested, 0);
    }
    return tags;
  }

  [[nodiscard]] Tags copied_tags(const Part& part, std::int64_t page) const {
    const Page& origin = *part.origin(page);
    Tags tags = page == 0 ? part.tags : source_->tags(origin);
    if (page > 0 && (part.source->single_directory || origin.number == 0)) tags.descriptions.clear();
    if (part.source->role == Role::preview && origin.role == 0)
      tags.set_long(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    copier_->redirect(tags, origin, part.source->single_directory ? page : 0);
    return tags;
  }

  [[nodiscard]] Tags result_tags(const Part& part, std::int64_t page) const {
    Tags tags = page == 0 ? part.tags : Tags{};
    if (const Page* const origin = part.origin(page); page > 0 && origin != nullptr) {
      tags = source_->tags(*origin);
      tags.erase({imagej_lengths, imagej_extras});
      tags = carried_tags(std::move(tags), part.header);
      if (part.has_new_resolution)
        tags.erase({TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT, TIFFTAG_XPOSITION,
                    TIFFTAG_YPOSITION});
    }
    complete_tags(tags, part.tags);
    const PageShape shape = page_of(part.header);
    set_strips(tags, shape, part.position + page * element_count(shape.shape()) * (shape.bits / 8));
    return tags;
  }

  std::optional<TiffFile> source_;
  std::vector<Series> all_;
  std::optional<PageCopier> copier_;
  std::vector<Part> parts_;
  Encoding encoding_;
  OutputFile file_;
  std::uint64_t position_ = 0;
  std::size_t current_ = 0;
  std::vector<std::byte> staging_;
};

}  // namespace

std::unique_ptr<Encoder> create_tiff(const Path& path, const Contents& contents, bool as_ome) {
  return std::make_unique<TiffEncoder>(path, contents, as_ome);
}

}  // namespace faltung::io
