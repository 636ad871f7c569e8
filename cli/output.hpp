#pragma once

#include "io/image_file.hpp"

namespace faltung::cli {

using Output = io::ImageWriter;

}  // namespace faltung::cli
