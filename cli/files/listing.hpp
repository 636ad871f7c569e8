#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace faltung::cli {

/// What a folder and those within it hold, sorted. Hidden files and folders are left out, and so are the
/// files of voxels that go with a header.
struct Listing {
  std::vector<std::filesystem::path> images;
  std::vector<std::string> skipped;
};

/// Goes by the names of the files. With `of_raw`, the images are the .raw and .bin files.
[[nodiscard]] Listing list_folder(const std::filesystem::path& folder, bool of_raw = false);

/// Without an image's extensions, such as .nii.gz or .ome.tif.
[[nodiscard]] std::filesystem::path bare_name(const std::filesystem::path& path);

/// The first few, and how many more there are.
[[nodiscard]] std::string some_of(const std::vector<std::string>& names);

}  // namespace faltung::cli
