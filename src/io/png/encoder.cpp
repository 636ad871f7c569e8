/// Writes a picture, a stack as frames, or results among the frames and chunks of their source.

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/codec.hpp"
#include "io/png/ancillary.hpp"
#include "io/png/canvas.hpp"
#include "io/png/frame_writer.hpp"
#include "io/png/picture.hpp"
#include "io/png/pixel_size.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

using namespace png;

/// What is written, picture by picture.
struct Plan {
  Picture picture;
  std::unique_ptr<const Source> source = {};
  Difference difference = {};
  std::vector<std::size_t> replaced = {};

  [[nodiscard]] std::size_t pictures() const { return source ? source->frames().size() : picture.frames; }
  [[nodiscard]] const std::string& delay(std::size_t index) const {
    return source ? source->frames()[index].delay : picture.delay;
  }
  [[nodiscard]] bool is_result(std::size_t index) const {
    return !source || std::ranges::binary_search(replaced, index);
  }
};

std::string describe(const Layout& layout) {
  return fmt::format("{} x {} x {} {}", layout.height, layout.width, layout.channels(),
                     name_of(layout.type()));
}

Plan plan_for(const Contents& contents) {
  const ImageHeader& header = contents.images.front();
  Plan plan{picture_of(header)};
  Difference& difference = plan.difference = {plan.picture.layout, header.changes};
  if (contents.source.empty()) return plan;
  plan.source = std::make_unique<Source>(contents.source);
  plan.replaced = contents.replaced;
  const Layout& stored = plan.source->layout();
  Layout shown{stored.height, stored.width, std::max(stored.bits, 8),
               colour_type_for(plan.source->channels(Samples::expanded))};
  if (plan.replaced.size() < plan.pictures() && shown != difference.layout) {
    reject(
        "the frames of a PNG are all alike, but the results are {} and the others {}; give --image all, or "
        "write .tif",
        describe(difference.layout), describe(shown));
  }
  const std::vector<int>& order = header.changes.order;
  difference.is_turned = !order.empty() && order[plan.picture.rows_axis] == 1;
  if (difference.is_turned) std::swap(shown.height, shown.width);
  difference.is_moved = difference.is_turned || shown.height != difference.layout.height ||
                        shown.width != difference.layout.width;
  // A copy keeps palette, depth and transparent colour. Frames that are turned must be drawn first.
  difference.is_expanded =
      header.changes.values || shown != difference.layout || (difference.is_turned && plan.pictures() > 1);
  if (!difference.is_expanded)
    difference.layout = {shown.height, shown.width, stored.bits, stored.colour_type};
  return plan;
}

void put(OutputFile& file, std::string_view bytes) { file.write(bytes.data(), bytes.size()); }

void write_start(OutputFile& file, const Plan& plan, const ImageHeader& header) {
  const Layout& layout = plan.difference.layout;
  put(file, signature);
  put(file, chunk_bytes("IHDR", number_bytes(layout.width) + number_bytes(layout.height) +
                                    number_bytes(layout.bits, 1) + number_bytes(layout.colour_type, 1) +
                                    std::string(3, '\0')));
  if (plan.source) copy_ancillary(*plan.source, plan.difference, Side::before_pixels, file);
  const std::size_t rows = plan.picture.rows_axis;
  if (!plan.source || plan.difference.is_moved)
    put(file, pixel_size_chunks(header.scale_of(rows), header.scale_of(rows + 1), header.is_print_size));
  const auto frames = static_cast<std::int64_t>(plan.pictures()) - (plan.delay(0).empty() ? 1 : 0);
  if (frames > 0)
    put(file, chunk_bytes("acTL", number_bytes(frames) +
                                      number_bytes(plan.source ? plan.source->plays().value_or(0) : 0)));
}

void write_end(OutputFile& file, const Plan& plan) {
  if (plan.source) copy_ancillary(*plan.source, plan.difference, Side::after_pixels, file);
  put(file, chunk_bytes("IEND", {}));
  file.close();
}

class PngEncoder final : public Encoder {
 public:
  PngEncoder(const Path& path, Plan plan, const ImageHeader& header)
      : plan_(std::move(plan)), file_(path), writer_(file_, plan_.picture.layout) {
    if (plan_.source) canvas_.emplace(*plan_.source, Samples::expanded);
    write_start(file_, plan_, header);
  }

  void write(const ConstView& box) override {
    const Layout& layout = plan_.picture.layout;
    const std::int64_t samples = layout.height * layout.width * layout.channels();
    if (box.size() > samples) {
      for (const ConstView& part : slices_of(box)) write(part);
      return;
    }
    if (written_ == 0) begin_result();
    plan_.picture.is_planar || plan_.picture.is_premultiplied ? hold(box) : writer_.write(box);
    written_ = (written_ + box.size()) % samples;
    if (written_ == 0 && held_) writer_.write(as_png_pixels(*held_, plan_.picture));
  }

  void finish() override {
    copy_frames();
    write_end(file_, plan_);
  }

 private:
  /// Along the first axis.
  static std::vector<ConstView> slices_of(const ConstView& box) {
    std::vector<ConstView> slices;
    for (Address first = box.address(); std::ssize(slices) < box.shape()[0];
         first.offset += box.strides()[0]) {
      slices.emplace_back(first, box.type(), Shape(box.shape().begin() + 1, box.shape().end()),
                          Strides(box.strides().begin() + 1, box.strides().end()));
    }
    return slices;
  }

  /// A frame may be drawn over one that is replaced, so each is stored as it was shown.
  void copy_frames() {
    for (; next_ < plan_.pictures() && !plan_.is_result(next_); ++next_) {
      writer_.begin(plan_.delay(next_));
      writer_.write(canvas_->show(next_));
    }
  }

  void begin_result() {
    copy_frames();
    writer_.begin(plan_.delay(next_++));
  }

  void hold(const ConstView& box) {
    const Layout& layout = plan_.picture.layout;
    if (!held_) held_.emplace(layout.type(), Shape{layout.height * layout.width * layout.channels()});
    convert_on_host(box, View(held_->data() + written_ * size_of(layout.type()), layout.type(), box.shape()));
  }

  Plan plan_;
  OutputFile file_;
  FrameWriter writer_;
  std::optional<Canvas> canvas_;
  std::optional<Array> held_;  ///< A picture that must be whole before its rows can be made.
  std::size_t next_ = 0;
  std::int64_t written_ = 0;  ///< Samples of the picture in hand.
};

/// Colours do not tell which of a palette's entries they came from, so a copy takes the source's own samples.
class CopyingEncoder final : public Encoder {
 public:
  CopyingEncoder(const Path& path, Plan plan, ImageHeader header)
      : plan_(std::move(plan)), header_(std::move(header)), file_(path) {}

  void write(const ConstView& /*box*/) override {}

  void finish() override {
    const Source& source = *plan_.source;
    if (!plan_.difference.is_turned) {
      copy_bytes(source.file(), 0, source.file().size(), file_);
      return file_.close();
    }
    write_start(file_, plan_, header_);
    FrameWriter writer(file_, plan_.difference.layout);
    writer.begin(plan_.delay(0));
    writer.write(transposed(source.decode(source.frames().front(), Samples::stored), std::array{1, 0, 2}));
    write_end(file_, plan_);
  }

 private:
  Plan plan_;
  ImageHeader header_;
  OutputFile file_;
};

}  // namespace

std::unique_ptr<Encoder> create_png(const Path& path, const Contents& contents) {
  Plan plan = plan_for(contents);
  if (plan.difference.is_expanded)
    return std::make_unique<PngEncoder>(path, std::move(plan), contents.images.front());
  return std::make_unique<CopyingEncoder>(path, std::move(plan), contents.images.front());
}

}  // namespace faltung::io
