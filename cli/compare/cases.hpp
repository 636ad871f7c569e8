#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "files/listing.hpp"

namespace faltung::cli {

struct Case {
  std::string name;
  std::filesystem::path prediction;
  std::filesystem::path reference;
  std::size_t prediction_image = 0;
  std::size_t reference_image = 0;
};

struct Cases {
  std::vector<Case> pairs;           ///< By name.
  std::vector<std::string> skipped;  ///< What the folders hold besides images.
};

/// Two files are one case. The images of two folders are paired by their paths within them, less extensions.
[[nodiscard]] Cases find_cases(const std::filesystem::path& prediction,
                               const std::filesystem::path& reference);

/// A case for each pair of images that `--image` chooses in a pair of files. Refuses gaps that `ignore` does
/// not cover.
[[nodiscard]] std::vector<Case> split_by_image(const std::vector<Case>& pairs,
                                               const std::optional<std::string>& choice,
                                               std::optional<std::int64_t> ignore);

}  // namespace faltung::cli
