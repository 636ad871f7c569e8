#include "io/png/source.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/fail.hpp"

namespace faltung::io::png {
namespace {

constexpr std::int64_t header_length = 13;
constexpr std::size_t sequence_bytes = 4;

/// Serves libspng one frame as a file of its own. It is spared the texts and profiles, all of which it would
/// inflate and keep.
class FrameStream {
 public:
  FrameStream(const InputFile& file, std::string prologue, std::span<const Chunk> data)
      : file_(file), data_(data), pending_(std::move(prologue)) {
    check(spng_set_png_stream(context(), serve, this));
  }

  [[nodiscard]] spng_ctx* context() const { return context_.get(); }

  void check(int status) const {
    if (error_) std::rethrow_exception(error_);
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK) reject("the PNG file is damaged: {}", spng_strerror(status));
  }

 private:
  static int serve(spng_ctx* /*context*/, void* self, void* destination, std::size_t bytes) noexcept {
    auto& stream = *static_cast<FrameStream*>(self);
    try {
      stream.read({static_cast<char*>(destination), bytes});
      return SPNG_OK;
    } catch (...) {
      stream.error_ = std::current_exception();
      return SPNG_IO_ERROR;
    }
  }

  void read(std::span<char> destination) {
    while (!destination.empty()) {
      if (served_ == pending_.size()) next_chunk();
      const std::size_t count = pending_.copy(destination.data(), destination.size(), served_);
      served_ += count;
      destination = destination.subspan(count);
    }
  }

  void next_chunk() {
    served_ = 0;
    pending_ = chunk_bytes("IEND", {});
    if (data_.empty()) return;
    const std::string data = data_of(file_, data_.front());
    pending_ =
        chunk_bytes("IDAT", std::string_view(data).substr(data_.front().name == "fdAT" ? sequence_bytes : 0));
    data_ = data_.subspan(1);
  }

  const InputFile& file_;
  std::span<const Chunk> data_;
  std::string pending_;
  std::size_t served_ = 0;
  std::exception_ptr error_;
  Context context_ = make_context(0);
};

[[noreturn]] void reject_animation(std::string_view cause) {
  reject("the animated PNG is damaged: {}", cause);
}

Frame frame_of(std::string_view control, const Layout& canvas) {
  if (control.size() != 26 || number_at(control, 24, 1) > 2 || number_at(control, 25, 1) > 1)
    reject_animation("a frame's fcTL chunk is malformed");
  Frame frame{number_at(control, 8),
              number_at(control, 4),
              number_at(control, 16),
              number_at(control, 12),
              std::string(control.substr(20, 4)),
              static_cast<Disposal>(control[24]),
              control[25] == 1};
  if (frame.height == 0 || frame.width == 0 || frame.top + frame.height > canvas.height ||
      frame.left + frame.width > canvas.width)
    reject_animation("a frame is empty or passes the picture's edge");
  return frame;
}

spng_format expanded_format(const Layout& layout, bool has_transparency) {
  const bool wide = layout.bits == 16;
  if (layout.colour_type == SPNG_COLOR_TYPE_GRAYSCALE) {
    if (has_transparency) return wide ? SPNG_FMT_GA16 : SPNG_FMT_GA8;
    return wide ? SPNG_FMT_PNG : SPNG_FMT_G8;
  }
  if (has_transparency) return wide ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
  return layout.is_indexed() ? SPNG_FMT_RGB8 : SPNG_FMT_PNG;
}

/// In place, from the end.
void unpack(std::uint8_t* samples, const Layout& layout) {
  for (std::int64_t pixel = layout.height * layout.width; pixel-- > 0;) {
    const std::int64_t bit = pixel % layout.width * layout.bits;
    samples[pixel] =
        samples[pixel / layout.width * layout.row_bytes() + bit / 8] >> (8 - layout.bits - bit % 8) &
        ((1 << layout.bits) - 1);
  }
}

}  // namespace

Source::Source(const std::filesystem::path& path) : file_(path), chunks_(list_chunks(file_)) {
  read_layout();
  read_frames();
}

std::string Source::leading(std::string_view name) const {
  const auto found = std::ranges::find_if(
      chunks_, [&](const Chunk& chunk) { return chunk.name == name || chunk.name == "IDAT"; });
  return found != chunks_.end() && found->name == name ? data_of(file_, *found) : "";
}

std::int64_t Source::channels(Samples samples) const {
  if (samples == Samples::stored) return layout_.channels();
  return (layout_.has_colour() ? 3 : 1) + (layout_.has_alpha() || has_transparency_ ? 1 : 0);
}

Array Source::decode(const Frame& frame, Samples samples) const {
  Array pixels(layout_.type(), {frame.height, frame.width, channels(samples)});
  FrameStream stream(file_, prologue(frame), frame.data);
  const spng_format format =
      samples == Samples::stored ? SPNG_FMT_PNG : expanded_format(layout_, has_transparency_);
  stream.check(spng_decode_image(stream.context(), pixels.data(), pixels.size() * size_of(pixels.type()),
                                 format, SPNG_DECODE_TRNS));
  stream.check(spng_decode_chunks(stream.context()));  // The last checksum comes after the last pixel.
  if (samples == Samples::stored && layout_.bits < 8)
    unpack(pixels.data<std::uint8_t>(), {frame.height, frame.width, layout_.bits});
  return pixels;
}

/// libspng judges the header, the palette and the transparent colour.
void Source::read_layout() {
  if (chunks_.front().length != header_length)
    reject("the PNG file is damaged: its IHDR chunk has the wrong length");
  for (const char* name : {"PLTE", "tRNS"}) {
    if (const std::string data = leading(name); !data.empty()) colours_ += chunk_bytes(name, data);
  }
  const std::string header = leading("IHDR");
  layout_ = {number_at(header, 4), number_at(header, 0), static_cast<int>(number_at(header, 8, 1)),
             static_cast<int>(number_at(header, 9, 1))};
  const FrameStream stream(file_, prologue({layout_.height, layout_.width}) + chunk_bytes("IDAT", "-"), {});
  spng_trns transparency{};
  const int status = spng_get_trns(stream.context(), &transparency);
  if (status != SPNG_ECHUNKAVAIL) stream.check(status);
  has_transparency_ = status == SPNG_OK;
  if (layout_.row_bytes() > file_.size() * best_deflate_ratio / layout_.height)
    reject("the header claims {} x {} pixels, more than {} bytes can hold", layout_.height, layout_.width,
           file_.size());
}

/// The chunks of an animation are numbered, so that a missing one shows.
void Source::read_frames() {
  const std::string control = leading("acTL");
  if (!control.empty() && control.size() != 8) reject_animation("its acTL chunk is malformed");
  if (!control.empty()) plays_ = number_at(control, 4);
  frames_.push_back({layout_.height, layout_.width});
  std::uint64_t sequence = 0;
  for (const Chunk& chunk : chunks_) {
    if (chunk.name == "IDAT") frames_.front().data.push_back(chunk);
    if (!plays_ || (chunk.name != "fcTL" && chunk.name != "fdAT")) continue;
    if (chunk.length < 4 || file_.read_unsigned(chunk.offset + 8, 4, true) != sequence++ ||
        (chunk.name == "fdAT" && frames_.size() == 1))
      reject_animation("its chunks are out of order");
    if (chunk.name == "fdAT") {
      frames_.back().data.push_back(chunk);
    } else {
      if (frames_.front().data.empty()) frames_.clear();
      frames_.push_back(frame_of(data_of(file_, chunk), layout_));
    }
  }
  if (std::ranges::any_of(frames_, [](const Frame& frame) { return frame.data.empty(); }))
    reject("the PNG file is damaged: a picture in it has no pixels");
  if (frames_.front().height != layout_.height || frames_.front().width != layout_.width)
    reject_animation("its first frame does not fill the picture");
  const std::size_t found = frames_.size() - (frames_.front().delay.empty() ? 1 : 0);
  if (plays_ && (found == 0 || found != number_at(control, 0)))
    reject_animation(fmt::format("it counts {} frames and holds {}", number_at(control, 0), found));
}

std::string Source::prologue(const Frame& frame) const {
  const std::string header =
      number_bytes(frame.width) + number_bytes(frame.height) + leading("IHDR").substr(8);
  return std::string(signature) + chunk_bytes("IHDR", header) + colours_;
}

}  // namespace faltung::io::png
