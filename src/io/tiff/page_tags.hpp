#pragma once

/// The tags of a result's pages, which are uncompressed strips.

#include "io/tiff/movement.hpp"
#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

/// Refuses a shape that TIFF cannot hold.
[[nodiscard]] PageShape page_of(const ImageHeader& header);

/// The tags of a source's page that are still true of the result, and those that say what its samples are.
/// Of descriptions, only free text is left.
[[nodiscard]] Tags carried_tags(Tags tags, const ImageHeader& header);

/// Gives a later page those tags of the first that it lacks and needs.
void complete_tags(Tags& tags, const Tags& first);

/// For a page whose pixels start at `position`.
void set_strips(Tags& tags, const PageShape& page, std::uint64_t position);

}  // namespace faltung::io::tiff
