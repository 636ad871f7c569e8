#pragma once

#include <optional>
#include <span>

#include "io/image_header.hpp"

namespace faltung::io {

/// Makes the header that of `length` such images along a new first axis R.
void add_first_axis(ImageHeader& stack, std::int64_t length);

/// The images along a new first axis R, in a type that holds them all and with the calibration that they
/// share. Nothing if they differ in shape or in the number that marks their gaps.
[[nodiscard]] std::optional<ImageHeader> stacked(std::span<const ImageHeader> images);

}  // namespace faltung::io
