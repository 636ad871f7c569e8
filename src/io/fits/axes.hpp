#pragma once

/// Between the cards of a world coordinate system and the axes of a description. FITS counts axes from 1 at
/// the fastest.

#include "io/fits/cards.hpp"
#include "io/image_header.hpp"

namespace faltung::io::fits {

/// Fills the axes' names and scales, and what the axis S holds.
void describe_axes(const Cards& cards, ImageHeader& header);

/// A linear system for an image of another format. Empty if nothing is known of its axes.
[[nodiscard]] Cards axis_cards(const ImageHeader& header);

/// Names the axes that an image has gained before the `rank` that the cards describe.
void describe_gained_axes(Cards& cards, const ImageHeader& header, std::size_t rank);

/// Whether the axis is a longitude or a latitude, and whether it is the latter.
[[nodiscard]] bool is_celestial(const Cards& cards, std::size_t axis);
[[nodiscard]] bool is_latitude(const Cards& cards, std::size_t axis);

}  // namespace faltung::io::fits
