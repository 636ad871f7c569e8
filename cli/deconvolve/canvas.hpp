#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::cli {

using Colour = std::array<std::uint8_t, 3>;

/// In pixels from the top left.
struct Point {
  int x = 0;
  int y = 0;
};

struct Rectangle {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// A picture in colour. What is drawn outside it is dropped.
class Canvas {
 public:
  static constexpr int line_height = 24;
  static constexpr Colour paper{28, 28, 28};
  static constexpr Colour ink{225, 225, 225};
  static constexpr Colour faint_ink{150, 150, 150};

  Canvas(int width, int height);

  void fill(const Rectangle& area, const Colour& colour);
  void line(Point from, Point to, const Colour& colour);

  /// `corner` is the text's top left.
  void text(Point corner, std::string_view text, const Colour& colour = ink);
  [[nodiscard]] static int width_of(std::string_view text);

  /// Rows, columns and RGB, down to `height`.
  [[nodiscard]] ConstView top(int height) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace faltung::cli
