#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace faltung::cli {

struct Case {
  std::string name;
  std::filesystem::path prediction;
  std::filesystem::path reference;
};

struct Cases {
  std::vector<Case> pairs;           ///< By name.
  std::vector<std::string> skipped;  ///< What the folders hold besides images.
};

/// Two files are one case. The images of two folders are paired by their paths within them, less extensions.
[[nodiscard]] Cases find_cases(const std::filesystem::path& prediction,
                               const std::filesystem::path& reference);

/// The first few, and how many more there are.
[[nodiscard]] std::string some_of(const std::vector<std::string>& names);

}  // namespace faltung::cli
