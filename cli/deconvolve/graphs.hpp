#pragma once

/// The preview's line graphs. Each draws downwards from the top of `area`.

#include <span>

#include "deconvolve/canvas.hpp"

namespace faltung::cli {

/// The values at equal steps across the area, with `low` at its bottom. One that is not finite is a gap.
void draw_line_graph(Canvas& canvas, const Rectangle& area, std::span<const double> values, double low,
                     double high, const Colour& colour);

/// The error in the held-out samples after 0, 1, 2 and more iterations.
struct StoppingCurve {
  std::span<const double> errors;
  std::int64_t chosen = 0;
  Colour colour{};
};

/// The area includes the labels.
void draw_stopping_curves(Canvas& canvas, const Rectangle& area, std::span<const StoppingCurve> curves);

}  // namespace faltung::cli
