#pragma once

/// Which of a file's images a command takes.

#include <optional>
#include <string>
#include <vector>

#include "io/image_file.hpp"

namespace faltung::cli {

/// The numbers of the images that `--image` names. Without it, the first image and its peers.
[[nodiscard]] std::vector<std::size_t> chosen_images(io::ImageReader& reader,
                                                     const std::optional<std::string>& choice);

/// The first few with their names and shapes, for a refusal. It changes the reader's selection.
[[nodiscard]] std::string list_images(io::ImageReader& reader, const std::vector<std::size_t>& images);

/// Refuses a kernel's or an operand's file if its first image has peers or gaps.
void require_one_whole_image(io::ImageReader& reader);

}  // namespace faltung::cli
