/// PNG's frames as images. Palettes, transparent colours and depths under 8 bits are expanded, as viewers do.

#include "io/box.hpp"
#include "io/codec.hpp"
#include "io/png/canvas.hpp"
#include "io/png/pixel_size.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

bool is_mask(const png::Layout& layout) { return layout.bits == 1 && !layout.is_indexed(); }

png::Samples samples_for(const png::Layout& layout, Palette palette) {
  return palette == Palette::indices && (layout.is_indexed() || is_mask(layout)) ? png::Samples::stored
                                                                                 : png::Samples::expanded;
}

class PngDecoder final : public Decoder {
 public:
  PngDecoder(const Path& path, Palette palette)
      : source_(path), canvas_(source_, samples_for(source_.layout(), palette)) {
    const png::Layout& layout = source_.layout();
    header_ = {{layout.height, layout.width}, layout.type(), "YX", name_of(source_.frames().front())};
    if (palette == Palette::indices && is_mask(layout)) header_.type = ElementType::boolean;
    if (const std::int64_t channels = source_.channels(samples_for(layout, palette)); channels > 1) {
      header_.shape.push_back(channels);
      header_.axes += 'S';
      if (channels % 2 == 0) header_.alpha = Alpha::straight;
    }
    png::read_pixel_size(source_, header_);
  }

  [[nodiscard]] std::vector<ImageEntry> images() const override {
    std::vector<ImageEntry> entries;
    for (const png::Frame& frame : source_.frames()) entries.push_back({name_of(frame)});
    return entries;
  }

  void select(std::size_t image) override {
    frame_ = image;
    header_.name = name_of(source_.frames().at(image));
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    const Array& picture = canvas_.show(frame_);
    convert_on_host(
        part_of(View(picture.data(), picture.type(), header_.shape), {start, destination.shape()}),
        destination);
  }

 private:
  /// An animation may come with a picture for readers that know none.
  [[nodiscard]] std::string name_of(const png::Frame& frame) const {
    return source_.plays() && frame.delay.empty() ? "default" : "";
  }

  png::Source source_;
  png::Canvas canvas_;
  ImageHeader header_;
  std::size_t frame_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_png(const Path& path, Palette palette) {
  return std::make_unique<PngDecoder>(path, palette);
}

}  // namespace faltung::io
