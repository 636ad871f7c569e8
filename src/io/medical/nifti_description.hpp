#pragma once

#include "io/medical/grid.hpp"
#include "io/medical/nifti_header.hpp"

namespace faltung::io::nifti {

/// The result's metadata is `header`.
[[nodiscard]] ImageHeader describe(Header header);

/// The input's header for `image`, less what has become false. `fresh` is what the description alone gives.
[[nodiscard]] Header passed_on(Header input, const Header& fresh, const ImageHeader& image, const Grid& grid);

}  // namespace faltung::io::nifti
