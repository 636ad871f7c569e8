#include "io/png/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/png/chunks.hpp"
#include "io/units.hpp"

namespace faltung::io::png {
namespace {

constexpr std::int64_t greatest_number = 0x7fffffff;

int bits_for(ElementType type) {
  if (type == ElementType::boolean || type == ElementType::uint8) return 8;
  if (type == ElementType::uint16) return 16;
  reject("PNG holds uint8 or uint16, not {}; give one of them as --dtype, or write .tif, .fits or .npy",
         name_of(type));
}

/// A fraction of two 16-bit numbers. A step that is no time gives a tenth of a second.
std::string delay_for(const AxisScale& scale) {
  constexpr double greatest = 0xffff;
  const double given = scale.step * unit_factor(scale.unit, "s").value_or(0);
  const double seconds = std::isnormal(given) ? std::min(given, greatest) : 0.1;
  int denominator = 10000;
  while (seconds * denominator > greatest) denominator /= 10;
  return number_bytes(std::llrint(seconds * denominator), 2) + number_bytes(denominator, 2);
}

template <class Sample>
void divide_by_alpha(const View& pixels) {
  constexpr std::int64_t opaque = std::numeric_limits<Sample>::max();
  const std::int64_t last = pixels.shape()[2] - 1;
  for (std::int64_t pixel = 0; pixel < pixels.shape()[0] * pixels.shape()[1]; ++pixel) {
    const auto sample = [&](std::int64_t channel) -> Sample& {
      return *reinterpret_cast<Sample*>(pixels.data() + pixel * pixels.strides()[1] +
                                        channel * pixels.strides()[2]);
    };
    const std::int64_t alpha = sample(last);
    for (std::int64_t channel = 0; channel < last && alpha > 0; ++channel)
      sample(channel) = static_cast<Sample>(std::min((sample(channel) * opaque + alpha / 2) / alpha, opaque));
  }
}

}  // namespace

Picture picture_of(const ImageHeader& header) {
  const Shape& shape = header.shape;
  const auto is = [&](std::size_t axis, std::string_view names) {
    return names.find(header.axis_name(axis)) != std::string_view::npos;
  };
  const auto holds_colour = [&](std::size_t axis, std::string_view names) {
    return shape[axis] <= 4 && is(axis, names);
  };
  Picture picture;
  std::size_t first = 0;
  for (; shape.size() - first > 2 && !is(first, "XY"); ++first) {
    if (shape[first] == 1) continue;
    if (picture.frames > 1 || !is(first, "RT")) break;
    picture.frames = shape[first];
    picture.delay = delay_for(header.scale_of(first));
  }
  // A slice of a volume may have its one row or column first.
  while (shape.size() - first > 2 && shape[first] == 1 && !(shape.size() - first == 3 && is(first + 2, "SC")))
    ++first;
  const std::size_t rank = shape.size() - first;
  const bool is_interleaved = rank == 3 && holds_colour(first + 2, "SCQ");
  picture.is_planar = rank == 3 && !is_interleaved && holds_colour(first, "S");
  if (rank != 2 && !is_interleaved && !picture.is_planar)
    reject("PNG holds rows x columns with up to 4 colours, not {}; write .tif, .fits or .npy",
           to_string(shape));
  picture.rows_axis = first + (picture.is_planar ? 1 : 0);
  const std::int64_t channels = rank == 2 ? 1 : shape[picture.is_planar ? first : first + 2];
  picture.layout = {shape[picture.rows_axis], shape[picture.rows_axis + 1], bits_for(header.type),
                    colour_type_for(channels)};
  picture.is_premultiplied = header.alpha == Alpha::premultiplied && picture.layout.has_alpha();
  if (std::max({picture.layout.height, picture.layout.width, picture.frames}) > greatest_number)
    reject("PNG holds sides under 2^31");
  return picture;
}

View as_png_pixels(const Array& samples, const Picture& picture) {
  const Layout& layout = picture.layout;
  const View planes(samples.data(), samples.type(), {layout.channels(), layout.height, layout.width});
  View pixels = picture.is_planar
                    ? transposed(planes, std::array{1, 2, 0})
                    : View(samples.data(), samples.type(), {layout.height, layout.width, layout.channels()});
  if (picture.is_premultiplied)
    layout.bits == 8 ? divide_by_alpha<std::uint8_t>(pixels) : divide_by_alpha<std::uint16_t>(pixels);
  return pixels;
}

}  // namespace faltung::io::png
