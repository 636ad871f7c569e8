#pragma once

/// Which of a file's images are taken.

#include <optional>
#include <string>
#include <vector>

#include "io/image_file.hpp"

namespace faltung::io {

/// The numbers of the images that `--image` names. Without it, the first image and its peers.
[[nodiscard]] std::vector<std::size_t> chosen_images(ImageReader& reader,
                                                     const std::optional<std::string>& choice);

/// The first few with their names and shapes, for a refusal. It changes the reader's selection.
[[nodiscard]] std::string list_images(ImageReader& reader, const std::vector<std::size_t>& images);

}  // namespace faltung::io
