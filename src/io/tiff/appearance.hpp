#pragma once

#include "io/image_file.hpp"

namespace faltung::io::tiff {

/// What the samples of a TIFF image mean that a file of another format would not say, as a sentence. Empty if
/// nothing, or if the image is not from TIFF. An array is expected to have no colours and no top.
[[nodiscard]] std::string meaning_lost_in(Format format, const ImageHeader& header);

/// Whether any page of a TIFF file has tags that no output can keep.
[[nodiscard]] bool has_microscope_tags(const std::filesystem::path& path);

}  // namespace faltung::io::tiff
