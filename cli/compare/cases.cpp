#include "compare/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "core/fail.hpp"
#include "io/image_file.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

using Path = std::filesystem::path;
using Images = std::map<std::string, Path>;

std::string extension_of(const Path& path) { return io::lower_case(path.extension().string()); }

Path without_gzip(Path path) { return extension_of(path) == ".gz" ? path.replace_extension() : path; }

bool is_image(const Path& path) {
  const std::optional<io::Format> format = io::format_of_name(without_gzip(path));
  return (format && format != io::Format::raw) || extension_of(without_gzip(path)) == ".hdr";
}

/// Such files are read through the header that names them.
bool holds_voxels(const Path& path) {
  const std::string extension = extension_of(without_gzip(path));
  return extension == ".raw" || extension == ".zraw" || extension == ".img";
}

std::string case_name(const Path& relative) {
  Path name = without_gzip(relative).replace_extension();
  if (extension_of(name) == ".seg" || extension_of(name) == ".ome") name.replace_extension();
  return name.string();
}

/// The voxels of a.mhd are a.raw or a.mhd.raw.
bool has_header(const Path& voxels, const Images& images) {
  const std::string name = case_name(voxels);
  return images.contains(is_image(name) ? case_name(name) : name);
}

std::vector<Path> visible_files(const Path& folder) {
  std::vector<Path> files;
  try {
    for (std::filesystem::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_symlink() || !entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    reject("{}: cannot list the folder or one within it: {}", folder.string(), error.code().message());
  }
  std::ranges::sort(files);
  return files;
}

Images images_in(const Path& folder, std::vector<std::string>& skipped) {
  Images images;
  std::vector<Path> others;
  for (const Path& file : visible_files(folder)) {
    if (is_image(file)) {
      const auto [known, is_new] = images.emplace(case_name(file.lexically_relative(folder)), file);
      if (!is_new)
        reject("case '{}' is there twice, as {} and {}; move one away", known->first, known->second.string(),
               file.string());
    } else {
      others.push_back(file);
    }
  }
  for (const Path& file : others) {
    if (!holds_voxels(file) || !has_header(file.lexically_relative(folder), images))
      skipped.push_back(file.string());
  }
  return images;
}

/// Empty if `images` has all that `others` has.
std::string describe_missing(const Path& folder, std::string_view role, const Images& images,
                             const Images& others) {
  std::vector<std::string> missing;
  for (const auto& [name, file] : others) {
    if (!images.contains(name)) missing.push_back(file.string());
  }
  return missing.empty() ? "" : fmt::format("{} has no {} for {}", folder.string(), role, some_of(missing));
}

bool is_folder(const Path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) reject("{}: cannot open: {}", path.string(), error.message());
  return is_directory(status);
}

}  // namespace

std::string some_of(const std::vector<std::string>& names) {
  const std::ptrdiff_t shown = std::min<std::ptrdiff_t>(std::ssize(names), 10);
  const std::string more =
      shown < std::ssize(names) ? fmt::format(" and {} more", std::ssize(names) - shown) : "";
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "), more);
}

Cases find_cases(const Path& prediction, const Path& reference) {
  const bool are_folders = is_folder(prediction);
  if (is_folder(reference) != are_folders) {
    reject("{} is a folder and {} is not; give two files or two folders",
           (are_folders ? prediction : reference).string(), (are_folders ? reference : prediction).string());
  }
  if (!are_folders) return {{{case_name(prediction.filename()), prediction, reference}}, {}};

  Cases cases;
  const Images predictions = images_in(prediction, cases.skipped);
  const Images references = images_in(reference, cases.skipped);
  std::vector problems{describe_missing(prediction, "prediction", predictions, references),
                       describe_missing(reference, "reference", references, predictions)};
  std::erase(problems, "");
  if (!problems.empty())
    reject("{}; cases are paired by name, less extensions", fmt::join(problems, ", and "));
  if (references.empty()) reject("{} and {} hold no images", prediction.string(), reference.string());
  for (const auto& [name, file] : references) cases.pairs.push_back({name, predictions.at(name), file});
  return cases;
}

}  // namespace faltung::cli
