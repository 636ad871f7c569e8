#pragma once

/// The baseline tags for the size and the position of a page's pixels.

#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {

/// Gives scales to rows and columns that have none yet.
void read_resolution(ImageHeader& header, const Tags& tags);

/// Keeps the tags true of a page that has moved.
void move_resolution(Tags& tags, const Movement& movement);

/// Makes the tags give the header's pixel size, where they can and do not yet.
void write_resolution(Tags& tags, const ImageHeader& header);

/// Sets a resolution tag to the inverse of `step`, unless it is that already or cannot be.
void set_step(Tags& tags, std::uint16_t tag, double step);
/// 0 where the tag is absent.
[[nodiscard]] double step_in(const Tags& tags, std::uint16_t tag);

}  // namespace faltung::io::tiff
