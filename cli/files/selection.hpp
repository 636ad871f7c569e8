#pragma once

#include "io/selection.hpp"

namespace faltung::cli {

/// Refuses a kernel's or an operand's file if its first image has peers or gaps.
void require_one_whole_image(io::ImageReader& reader);

}  // namespace faltung::cli
