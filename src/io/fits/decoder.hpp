#pragma once

#include "io/codec.hpp"
#include "io/fits/file.hpp"

namespace faltung::io::fits {

/// Starts at this one of the file's images.
[[nodiscard]] std::unique_ptr<Decoder> open_image(std::shared_ptr<const File> file, std::size_t image);

}  // namespace faltung::io::fits
