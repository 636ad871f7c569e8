#pragma once

/// What the targets for TIFF share.

#include "fuzz/target.hpp"
#include "io/tiff/tags.hpp"

namespace faltung::fuzz {

/// A sound file whose first pages have these further tags. In "6231" there are 6 pages of 2 rows, 3 columns
/// and 1 sample. Samples from 5 on are 1 to 4 planes.
[[nodiscard]] std::string tiff_file_of(std::string_view digits, const std::vector<io::tiff::Tags>& tags);

/// Reads and rewrites the first image alone. Then it replaces that, changed, in a copy of the whole file.
void read_and_replace(const Path& file);

}  // namespace faltung::fuzz
