#include "deconvolve/preview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "deconvolve/aspect.hpp"
#include "deconvolve/graphs.hpp"
#include "deconvolve/outcome.hpp"
#include "io/image_file.hpp"

namespace faltung::cli {
namespace {

using Channel = Projections::Channel;
using Plane = Projections::Plane;

constexpr int margin = 12;
constexpr int side = 480;  ///< The most that a panel takes either way.
constexpr int width = 2 * side + 3 * margin;
constexpr int most_height = 4 * side;
constexpr int graph_height = 200;

/// What is drawn black, and what at full brightness.
struct Levels {
  double black = 0;
  double white = 0;
};

/// Each picture gets its own levels by one rule. Shared ones would dim the blurred image, and flatter the
/// result. A profile has an axis instead, and shows its whole range.
Levels levels_of(const Plane& plane, bool is_profile) {
  std::vector<float> values = plane.values;
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t clipped = is_profile ? 0 : values.size() / 200;
  const double black = values[clipped];
  const double white = values[values.size() - 1 - clipped];
  // On a blank field a few stars may be all that is not black.
  const double top = white > black ? white : values.back();
  return {std::abs(black) < 1e-6 * top ? 0 : black, top};
}

/// Green and magenta come first, which most colour-blind readers tell apart.
Colour colour_of(const Projections& image, std::size_t channel) {
  constexpr std::array<Colour, Projections::most_channels> dyes{
      {{0, 255, 0}, {255, 0, 255}, {0, 128, 255}, {255, 160, 0}, {0, 255, 255}, {255, 0, 0}}};
  constexpr std::array<Colour, 3> primaries{{{255, 0, 0}, {0, 255, 0}, {0, 0, 255}}};
  if (image.channels().size() == 1) return {255, 255, 255};
  return image.are_colours() && image.channels().size() == 3 ? primaries.at(channel) : dyes.at(channel);
}

/// Paler, since pure blue is too dark to read.
Colour ink_of(const Projections& image, std::size_t channel) {
  Colour colour = colour_of(image, channel);
  for (std::uint8_t& part : colour) part = std::max<std::uint8_t>(part, 110);
  return colour;
}

/// The greatest of the bins under a pixel, so that shrinking loses no star.
float value_under(const Plane& plane, const Rectangle& area, Point pixel) {
  const std::int64_t top = pixel.y * plane.rows / area.height;
  const std::int64_t left = pixel.x * plane.columns / area.width;
  const std::int64_t bottom = std::max(top + 1, (pixel.y + 1) * plane.rows / area.height);
  const std::int64_t right = std::max(left + 1, (pixel.x + 1) * plane.columns / area.width);
  float value = plane.values[top * plane.columns + left];
  for (std::int64_t row = top; row < bottom; ++row) {
    for (std::int64_t column = left; column < right; ++column)
      value = std::max(value, plane.values[row * plane.columns + column]);
  }
  return value;
}

double brightness(float value, const Levels& levels) {
  if (value <= levels.black) return 0;
  return value >= levels.white ? 1 : (value - levels.black) / (levels.white - levels.black);
}

/// One side of the preview, drawn from the top down.
class Column {
 public:
  Column(Canvas& canvas, int left, const Projections& image) : canvas_(canvas), left_(left), image_(image) {
    for (const Channel& channel : image.channels())
      levels_.push_back(levels_of(channel.xy, image.axes()[1] < 0));
  }

  [[nodiscard]] int bottom() const { return top_; }

  void write(const std::string& text, const Colour& colour = Canvas::ink) {
    canvas_.text({left_, top_}, text, colour);
    top_ += Canvas::line_height;
  }

  void draw_plane(Plane Channel::*plane, Point size) {
    const Rectangle area{left_, top_, size.x, size.y};
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) canvas_.fill({left_ + x, top_ + y, 1, 1}, mixed(plane, area, {x, y}));
    }
    top_ += size.y + margin / 2;
  }

  void draw_profiles() {
    const Rectangle area{left_, top_, side, graph_height};
    canvas_.fill(area, {0, 0, 0});
    for (std::size_t channel = 0; channel < levels_.size(); ++channel) {
      const std::vector<float>& values = image_.channels()[channel].xy.values;
      draw_line_graph(canvas_, area, std::vector<double>(values.begin(), values.end()),
                      levels_[channel].black, levels_[channel].white, colour_of(image_, channel));
    }
    top_ += graph_height + margin / 2;
  }

  void write_levels() {
    for (std::size_t channel = 0; channel < levels_.size(); ++channel) {
      write(fmt::format("{}{:.5g} to {:.5g}", levels_.size() == 1 ? "" : fmt::format("channel {}: ", channel),
                        levels_[channel].black, levels_[channel].white),
            ink_of(image_, channel));
    }
  }

 private:
  /// Sums of several channels would clip to white.
  [[nodiscard]] Colour mixed(Plane Channel::*plane, const Rectangle& area, Point pixel) const {
    Colour mix{};
    for (std::size_t channel = 0; channel < levels_.size(); ++channel) {
      const double share =
          brightness(value_under(image_.channels()[channel].*plane, area, pixel), levels_[channel]);
      const Colour colour = colour_of(image_, channel);
      for (std::size_t part = 0; part < 3; ++part)
        mix.at(part) = std::max(mix.at(part), static_cast<std::uint8_t>(share * colour.at(part)));
    }
    return mix;
  }

  Canvas& canvas_;
  int left_;
  int top_ = margin;
  const Projections& image_;
  std::vector<Levels> levels_;
};

/// The pixels along z, y and x, in the specimen's proportions.
std::array<int, 3> pixels_of(const io::ImageHeader& image, const std::array<int, 3>& axes) {
  std::array<double, 3> lengths{};
  for (std::size_t place = 0; place < 3; ++place) {
    if (const int axis = axes.at(place); axis >= 0)
      lengths.at(place) = static_cast<double>(image.shape[axis]) * aspect_of(image, axis, axes[2]);
  }
  std::array<int, 3> pixels{};
  std::ranges::transform(lengths, pixels.begin(), [&](double length) {
    return std::max(1, static_cast<int>(std::lround(length / std::ranges::max(lengths) * side)));
  });
  return pixels;
}

/// Returns where it ends.
int draw_column(Column column, const std::string& title, const io::ImageHeader& image,
                const std::array<int, 3>& axes) {
  const auto [z, y, x] = pixels_of(image, axes);
  column.write(axes[0] < 0 ? title : title + ": xy and xz maxima");
  if (axes[1] < 0) column.draw_profiles();
  if (axes[1] >= 0) column.draw_plane(&Channel::xy, {x, y});
  if (axes[0] >= 0) column.draw_plane(&Channel::xz, {x, z});
  column.write_levels();
  return column.bottom();
}

std::vector<StoppingCurve> curves_of(const std::vector<DeconvolutionReport>& reports,
                                     const Projections& image) {
  constexpr Colour orange{230, 159, 0};
  std::vector<StoppingCurve> curves;
  for (std::size_t index = 0; index < std::min(reports.size(), image.channels().size()); ++index) {
    const DeconvolutionReport& report = reports[index];
    const bool is_of_channel = reports.size() > 1 && image.channels().size() > 1;
    if (!report.curve.empty())
      curves.push_back({report.curve, report.iterations, is_of_channel ? ink_of(image, index) : orange});
  }
  return curves;
}

}  // namespace

void Preview::save(const std::filesystem::path& file) const {
  Canvas canvas(width, most_height);
  const std::array<int, 3>& axes = before.axes();
  draw_column({canvas, margin, before}, "before", header, axes);
  int top = draw_column({canvas, 2 * margin + side, after}, "after", header, axes);
  const auto write = [&](const std::string& text, const Colour& colour) {
    canvas.text({margin, top}, text, colour);
    top += Canvas::line_height;
  };
  write(axes[1] < 0 ? "each side is linear, from its own least to its greatest value"
                    : "each side is linear, and clips its own darkest and brightest 0.5%",
        Canvas::faint_ink);
  if (!before.sees_all()) write("of the other axes, only the start is shown", Canvas::faint_ink);
  top += margin;
  write(outcome_of(reports), Canvas::ink);
  if (const std::vector<StoppingCurve> curves = curves_of(reports, before); !curves.empty()) {
    draw_stopping_curves(canvas, {margin, top, width - 2 * margin, graph_height}, curves);
    top += graph_height;
  }
  const ConstView picture = canvas.top(top + margin);
  io::write_image(file, {.shape = picture.shape(), .axes = "YXS"}, picture);
}

}  // namespace faltung::cli
