/// Reads the first image of a TIFF file: one page, or a stack of pages along one or more axes.

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"
#include "io/tiff/carried_tags.hpp"
#include "io/tiff/description.hpp"
#include "io/tiff/page_reader.hpp"

namespace faltung::io {
namespace {

using namespace tiff;

Stack find_stack(TiffFile& file) {
  const std::string description = file.description();
  const std::vector<Page> pages = file.list_pages();
  for (const Page& page : pages) {
    if (element_count(page.shape.shape()) == 0) reject("the TIFF file has an empty page");
  }
  for (const auto read : {read_ome, read_imagej, read_shaped}) {
    if (std::optional<Stack> stack = read(description, pages)) return *std::move(stack);
  }
  const std::vector<Page> alike = main_pages(pages);
  return stack_of({std::ssize(alike)}, "Q", alike);
}

ImageHeader header_of(TiffFile& file, const Stack& stack) {
  file.select(stack.pages.front());
  TiffMetadata metadata = stack.metadata;
  metadata.tags = read_carried_tags(file);
  return {.shape = stack.shape,
          .type = stack.pages.front().shape.type(),
          .axes = stack.axes,
          .metadata = metadata};
}

class TiffDecoder final : public Decoder {
 public:
  TiffDecoder(std::unique_ptr<TiffFile> file, const Stack& stack)
      : file_(std::move(file)), header_(header_of(*file_, stack)), pages_(stack.pages), reader_(*file_) {
    for (const Page& page : pages_) reader_.validate(page);
    const Shape extents = pages_.front().shape.shape();
    const std::string names = pages_.front().shape.axes();
    outer_rank_ = header_.shape.size();
    for (std::size_t inner = extents.size(); inner-- > 0;) {
      if (extents[inner] == 1) continue;
      while (header_.shape[--outer_rank_] == 1) continue;
      page_axes_.emplace_back(std::string_view("YXS").find(names[inner]), outer_rank_);
    }
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    Shape first(3, 0);
    Shape extents(3, 1);
    Strides strides(3, size_of(destination.type()));
    for (const auto& [in_page, in_image] : page_axes_) {
      first[in_page] = start[in_image];
      extents[in_page] = destination.shape()[in_image];
      strides[in_page] = destination.strides()[in_image];
    }
    Shape outer = destination.shape();
    outer.resize(outer_rank_);
    for_each_index(outer, [&](const Shape& index) {
      std::int64_t page = 0;
      Address address = destination.address();
      for (std::size_t axis = 0; axis < outer_rank_; ++axis) {
        page = page * header_.shape[axis] + start[axis] + index[axis];
        address.offset += index[axis] * destination.strides()[axis];
      }
      reader_.read(pages_[page], first, View(address, destination.type(), extents, strides));
    });
  }

 private:
  std::unique_ptr<TiffFile> file_;
  ImageHeader header_;
  std::vector<Page> pages_;
  PageReader reader_;
  std::size_t outer_rank_ = 0;  ///< The image's first axes, which run over pages.
  /// For rows, columns and samples (0, 1 and 2), where there are several, the image's axis.
  std::vector<std::pair<std::size_t, std::size_t>> page_axes_;
};

std::unique_ptr<Decoder> open_single_directory(const Path& path, TiffFile& file, const Stack& stack) {
  ImageHeader header = header_of(file, stack);
  if (!file.has_plain_strips()) {
    reject("the description claims the shape {}, but the file has one page", to_string(stack.shape));
  }
  const FlatLayout layout{.offset = static_cast<std::int64_t>(TIFFGetStrileOffset(file.handle(), 0)),
                          .big_endian = TIFFIsBigEndian(file.handle()) != 0};
  return open_flat(InputFile(path), std::move(header), layout);
}

}  // namespace

std::unique_ptr<Decoder> open_tiff(const Path& path) {
  auto file = std::make_unique<TiffFile>(path);
  const Stack stack = find_stack(*file);
  if (stack.single_directory) return open_single_directory(path, *file, stack);
  return std::make_unique<TiffDecoder>(std::move(file), stack);
}

}  // namespace faltung::io
