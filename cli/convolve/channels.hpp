#pragma once

#include <string>
#include <vector>

#include "io/image_header.hpp"
#include "io/kernel/kernel.hpp"

namespace faltung::cli {

/// The taps for filtering `axes` of the image. A kernel of one channel serves all of the image's. Several
/// become a stack that broadcasts along the image's channels or colours, which must be as many. Alpha is no
/// colour, and takes the last colour's kernel.
[[nodiscard]] Array paired_with_channels(const io::Kernel& kernel, const io::ImageHeader& image,
                                         const std::vector<int>& axes);

}  // namespace faltung::cli
