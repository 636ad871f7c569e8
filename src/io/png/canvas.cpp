#include "io/png/canvas.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "io/box.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::png {
namespace {

View rectangle_of(const Array& picture, const Frame& frame) {
  return part_of(picture, {{frame.top, frame.left, 0}, {frame.height, frame.width, picture.shape()[2]}});
}

/// To transparent black.
void clear(const View& rectangle) {
  for (std::int64_t row = 0; row < rectangle.shape()[0]; ++row)
    std::memset(rectangle.data() + row * rectangle.strides()[0], 0,
                rectangle.shape()[1] * rectangle.strides()[1]);
}

template <class Sample, class Visit>
void for_each_pixel(const Array& top, const View& below, Visit visit) {
  const std::int64_t channels = top.shape()[2];
  const Sample* upper = top.data<Sample>();
  for (std::int64_t row = 0; row < top.shape()[0]; ++row) {
    auto* lower = reinterpret_cast<Sample*>(below.data() + row * below.strides()[0]);
    for (std::int64_t column = 0; column < top.shape()[1]; ++column, upper += channels, lower += channels)
      visit(upper, lower);
  }
}

/// Neither has its colours multiplied by its alpha.
template <class Sample>
void lay_over(const Array& top, const View& below) {
  const std::int64_t alpha = top.shape()[2] - 1;
  for_each_pixel<Sample>(top, below, [alpha](const Sample* upper, Sample* lower) {
    if (upper[alpha] == 0) return;
    const double own = upper[alpha];
    const double through = lower[alpha] * (1 - own / std::numeric_limits<Sample>::max());
    for (std::int64_t channel = 0; channel < alpha; ++channel)
      lower[channel] = static_cast<Sample>(
          std::lround((upper[channel] * own + lower[channel] * through) / (own + through)));
    lower[alpha] = static_cast<Sample>(std::lround(own + through));
  });
}

}  // namespace

Canvas::Canvas(const Source& source, Samples samples)
    : source_(source),
      samples_(samples),
      opacities_(source.layout().is_indexed() ? source.leading("tRNS") : "") {}

const Array& Canvas::show(std::size_t frame) {
  // An error must not leave a half-drawn picture to go on from.
  std::size_t next = std::exchange(next_, 0);
  for (next = frame + 1 < next ? 0 : next; next <= frame; ++next) {
    next > 0 ? dispose(source_.frames()[next - 1]) : picture_.reset();
    draw(source_.frames()[next]);
  }
  next_ = next;
  return *picture_;
}

void Canvas::draw(const Frame& frame) {
  const Array pixels = source_.decode(frame, samples_);
  covered_.reset();
  if (!picture_) {
    picture_ = pixels;
    return;
  }
  const View rectangle = rectangle_of(*picture_, frame);
  if (frame.disposal == Disposal::previous)
    convert_on_host(rectangle, covered_.emplace(pixels.type(), pixels.shape()));
  frame.blends ? blend(pixels, rectangle) : convert_on_host(pixels, rectangle);
}

/// A picture that is no frame leaves nothing behind.
void Canvas::dispose(const Frame& frame) {
  if (frame.disposal == Disposal::none && !frame.delay.empty()) return;
  const View rectangle = rectangle_of(*picture_, frame);
  covered_ ? convert_on_host(*covered_, rectangle) : clear(rectangle);
}

void Canvas::blend(const Array& top, const View& below) const {
  if (top.shape()[2] % 2 == 0)
    return top.type() == ElementType::uint8 ? lay_over<std::uint8_t>(top, below)
                                            : lay_over<std::uint16_t>(top, below);
  if (samples_ == Samples::expanded || opacities_.empty()) return convert_on_host(top, below);
  for_each_pixel<std::uint8_t>(top, below, [this](const std::uint8_t* upper, std::uint8_t* lower) {
    if (*upper >= opacities_.size() || opacities_[*upper] != 0) *lower = *upper;
  });
}

}  // namespace faltung::io::png
