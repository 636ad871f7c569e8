#include "deconvolve/canvas.hpp"

#include <algorithm>
#include <cstdlib>

#include "deconvolve/font.hpp"

namespace faltung::cli {
namespace {

/// The side of a font's dot, and the thickness of a line.
constexpr int dot = 2;

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, paper) {}

void Canvas::fill(const Rectangle& area, const Colour& colour) {
  for (int y = std::max(area.y, 0); y < std::min(area.y + area.height, height_); ++y) {
    for (int x = std::max(area.x, 0); x < std::min(area.x + area.width, width_); ++x)
      pixels_[y * width_ + x] = colour;
  }
}

void Canvas::line(Point from, Point to, const Colour& colour) {
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  for (int step = 0; step <= steps; ++step) {
    fill({from.x + (to.x - from.x) * step / steps, from.y + (to.y - from.y) * step / steps, dot, dot},
         colour);
  }
}

void Canvas::text(Point corner, std::string_view text, const Colour& colour) {
  for (const char character : text) {
    for (int row = 0; row < font::rows; ++row) {
      for (int column = 0; column < font::columns; ++column) {
        if (font::has_dot(character, row, column))
          fill({corner.x + dot * column, corner.y + dot * row, dot, dot}, colour);
      }
    }
    corner.x += dot * font::columns;
  }
}

int Canvas::width_of(std::string_view text) { return dot * font::columns * static_cast<int>(text.size()); }

ConstView Canvas::top(int height) const {
  return {
      static_cast<const void*>(pixels_.data()), ElementType::uint8, {std::min(height, height_), width_, 3}};
}

}  // namespace faltung::cli
