#pragma once

#include "io/medical/grid.hpp"
#include "io/medical/nrrd_header.hpp"

namespace faltung::io::nrrd {

/// NRRD has no empty unit, and ITK reads a spacing without one as millimetres.
inline constexpr std::string_view unknown_unit = "???";

/// The result's metadata is `header`, without an axis for the parts of complex numbers.
[[nodiscard]] ImageHeader describe(Header header, ElementType type);

/// Such metadata for `image`, less what has become false.
[[nodiscard]] Header passed_on(Header input, const ImageHeader& image, const Grid& grid);

}  // namespace faltung::io::nrrd
