/// Reads the images of a TIFF file, each one page or a stack of pages along one or more axes.

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"
#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/movement.hpp"
#include "io/tiff/page_reader.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::io {
namespace {

using namespace tiff;

/// An image that has a directory for each page.
class PagedImage final : public Decoder {
 public:
  PagedImage(TiffFile& file, ImageHeader header, const std::vector<Page>& pages)
      : header_(std::move(header)), pages_(pages), reader_(file) {
    for (const Page& page : pages_) reader_.validate(page);
    const Shape extents = pages_.front().shape.shape();
    const std::string names = pages_.front().shape.axes();
    outer_rank_ = header_.shape.size();
    for (std::size_t inner = extents.size(); inner-- > 0;) {
      if (extents[inner] == 1) continue;
      while (header_.shape[--outer_rank_] == 1) continue;
      page_axes_.emplace_back(std::string_view("ZYXS").find(names[inner]), outer_rank_);
    }
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    Shape first(4, 0);
    Shape extents(4, 1);
    Strides strides(4, size_of(destination.type()));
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
  ImageHeader header_;
  const std::vector<Page>& pages_;
  PageReader reader_;
  std::size_t outer_rank_ = 0;  ///< The image's first axes, which run over pages.
  /// For layers, rows, columns and samples (0 to 3), where there are several, the image's axis.
  std::vector<std::pair<std::size_t, std::size_t>> page_axes_;
};

/// OME has only a name to tell a picture of the slide from a further image.
bool is_peer(const Series& series, const Series& first) {
  if (series.role != Role::image) return false;
  const auto area_of = [](const Series& each) {
    const PageShape& page = each.pages.front().shape;
    return static_cast<double>(page.width) * static_cast<double>(page.height);
  };
  if (series.metadata.dialect != Dialect::ome || area_of(series) >= area_of(first)) return true;
  const std::string name = lower_case(series.name);
  return std::ranges::none_of(
      std::array{"thumbnail", "label", "macro", "overview"},
      [&](const std::string& word) { return name == word || name == word + " image"; });
}

class TiffDecoder final : public Decoder {
 public:
  explicit TiffDecoder(const Path& path) : path_(path), file_(path), all_(list_series(file_, path)) {
    image_ = open_image(all_.front());
  }

  [[nodiscard]] std::vector<ImageEntry> images() const override {
    std::vector<ImageEntry> entries(all_.size());
    std::ranges::transform(all_, entries.begin(), [&](const Series& series) {
      return ImageEntry{series.name, is_peer(series, all_.front())};
    });
    return entries;
  }

  void select(std::size_t image) override {
    if (image == selected_) return;
    image_ = open_image(all_.at(image));
    selected_ = image;
  }

  [[nodiscard]] const ImageHeader& header() const override { return image_->header(); }

  [[nodiscard]] std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    if (!all_[selected_].note.empty()) notes.push_back(all_[selected_].note);
    const Tags& tags = metadata_of(header())->tags;
    if (std::ranges::any_of(tags_with_positions, [&](std::uint16_t tag) { return tags.has(tag); }))
      notes.emplace_back(
          "the microscope's own tags, which may hold the pixel size, are neither read nor copied");
    return notes;
  }

  void read(const Shape& start, const View& destination) override { image_->read(start, destination); }

 private:
  [[nodiscard]] std::unique_ptr<Decoder> open_image(const Series& series) {
    ImageHeader header = header_of(file_, series);
    if (!series.single_directory) return std::make_unique<PagedImage>(file_, std::move(header), series.pages);
    file_.select(series.pages.front());
    if (!file_.has_plain_strips())
      reject("the description claims the shape {}, but the file has one page", to_string(series.shape));
    const FlatLayout layout{.offset = static_cast<std::int64_t>(TIFFGetStrileOffset(file_.handle(), 0)),
                            .big_endian = file_.encoding().big_endian};
    return open_flat(InputFile(path_), std::move(header), layout);
  }

  Path path_;
  TiffFile file_;
  std::vector<Series> all_;
  std::size_t selected_ = 0;
  std::unique_ptr<Decoder> image_;
};

}  // namespace

std::unique_ptr<Decoder> open_tiff(const Path& path) { return std::make_unique<TiffDecoder>(path); }

}  // namespace faltung::io
