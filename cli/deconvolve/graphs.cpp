#include "deconvolve/graphs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace faltung::cli {
namespace {

constexpr int inset = 6;

int column_of(const Rectangle& area, std::size_t index, std::size_t count) {
  return area.x + inset +
         static_cast<int>(index * (area.width - 2 * inset) / std::max<std::size_t>(count - 1, 1));
}

int row_of(const Rectangle& area, double value, double low, double high) {
  const double share = high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0;
  return area.y + inset + static_cast<int>(std::lround((1 - share) * (area.height - 2 * inset)));
}

/// From 0 to 1. The first iterations gain so much that the turn would not show on a linear scale.
std::vector<double> log_of_excess(std::span<const double> errors) {
  constexpr double range = 1e4;
  const auto [least, most] = std::ranges::minmax(errors);
  std::vector<double> heights;
  for (const double error : errors)
    heights.push_back(most > least ? std::log1p(range * (error - least) / (most - least)) / std::log1p(range)
                                   : 0);
  return heights;
}

}  // namespace

void draw_line_graph(Canvas& canvas, const Rectangle& area, std::span<const double> values, double low,
                     double high, const Colour& colour) {
  const auto point_of = [&](std::size_t index) {
    return Point{column_of(area, index, values.size()), row_of(area, values[index], low, high)};
  };
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!std::isfinite(values[index])) continue;
    const bool is_joined = index > 0 && std::isfinite(values[index - 1]);
    canvas.line(point_of(is_joined ? index - 1 : index), point_of(index), colour);
  }
}

void draw_stopping_curves(Canvas& canvas, const Rectangle& area, std::span<const StoppingCurve> curves) {
  canvas.text({area.x, area.y}, "error in held-out samples, above its least, on a log scale",
              Canvas::faint_ink);
  const Rectangle plot{area.x, area.y + Canvas::line_height, area.width,
                       area.height - 2 * Canvas::line_height};
  canvas.fill(plot, {0, 0, 0});
  std::size_t count = 0;
  for (const StoppingCurve& curve : curves)
    count = std::max({count, curve.errors.size(), static_cast<std::size_t>(curve.chosen) + 1});
  for (int top = plot.y + inset; const StoppingCurve& curve : curves) {
    std::vector<double> heights = log_of_excess(curve.errors);
    heights.resize(count, NAN);
    draw_line_graph(canvas, plot, heights, 0, 1, curve.colour);
    const int x = column_of(plot, curve.chosen, count);
    canvas.fill({x, plot.y, 1, plot.height}, curve.colour);
    if (const double height = heights[curve.chosen]; std::isfinite(height))
      canvas.fill({x - 4, row_of(plot, height, 0, 1) - 4, 10, 10}, curve.colour);
    const std::string label = fmt::format("chosen: {}", curve.chosen);
    const bool is_on_right = x > plot.x + plot.width / 2;
    canvas.text({is_on_right ? x - Canvas::width_of(label) - inset : x + 2 * inset, top}, label,
                curve.colour);
    top += Canvas::line_height;
  }
  const int below = plot.y + plot.height + inset;
  const std::string last = std::to_string(count - 1);
  canvas.text({plot.x, below}, "0", Canvas::faint_ink);
  canvas.text({plot.x + (plot.width - Canvas::width_of("iterations")) / 2, below}, "iterations",
              Canvas::faint_ink);
  canvas.text({plot.x + plot.width - Canvas::width_of(last), below}, last, Canvas::faint_ink);
}

}  // namespace faltung::cli
