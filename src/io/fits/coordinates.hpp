#pragma once

/// Keeps every pixel's world coordinates when its grid moves or is transposed.

#include <span>

#include "io/fits/cards.hpp"

namespace faltung::io::fits {

/// For an image that starts `offset` pixels later along FITS axis `axis`. Its lookup tables are the caller's.
void shift_origin(Cards& cards, std::size_t axis, std::int64_t offset);

/// For an image whose axis i was `order[i]`, slowest first. Refuses the distortions that cannot follow.
void renumber_axes(Cards& cards, std::span<const int> order);

void remove_coordinates(Cards& cards);

/// A lookup table of distortions in another HDU.
struct Lookup {
  std::string name;
  double version = 1;
  std::vector<std::size_t> axes;  ///< The image's axis for each of the table's.
};

/// Those that are indexed by the image's pixels.
[[nodiscard]] std::vector<Lookup> lookups_of(const Cards& cards);

}  // namespace faltung::io::fits
