#include "files/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "io/image_file.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

using Path = std::filesystem::path;

std::string extension_of(const Path& path) { return io::lower_case(path.extension().string()); }

Path unpacked(Path path) {
  return extension_of(path) == ".gz" || extension_of(path) == ".fz" ? path.replace_extension() : path;
}

bool is_image(const Path& path) {
  const std::optional<io::Format> format = io::format_of_name(unpacked(path));
  return (format && format != io::Format::raw) || extension_of(unpacked(path)) == ".hdr";
}

/// The voxels of a.mhd are a.raw or a.mhd.raw.
bool goes_with_header(const Path& file, const std::set<Path>& headers) {
  const std::string extension = extension_of(unpacked(file));
  const Path name = bare_name(file);
  return (extension == ".raw" || extension == ".zraw" || extension == ".img") &&
         headers.contains(is_image(name) ? bare_name(name) : name);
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

}  // namespace

Listing list_folder(const Path& folder, bool of_raw) {
  const std::vector<Path> files = visible_files(folder);
  std::set<Path> headers;
  for (const Path& file : files) {
    const std::string extension = extension_of(unpacked(file));
    if (extension == ".mhd" || extension == ".nhdr" || extension == ".hdr") headers.insert(bare_name(file));
  }
  Listing listing;
  for (const Path& file : files) {
    if (goes_with_header(file, headers)) continue;
    if (of_raw ? io::format_of_name(file) == io::Format::raw : is_image(file)) {
      listing.images.push_back(file);
    } else {
      listing.skipped.push_back(file.string());
    }
  }
  return listing;
}

Path bare_name(const Path& path) {
  Path name = unpacked(path).replace_extension();
  if (extension_of(name) == ".seg" || extension_of(name) == ".ome") name.replace_extension();
  return name;
}

std::string some_of(const std::vector<std::string>& names) {
  const std::ptrdiff_t shown = std::min<std::ptrdiff_t>(std::ssize(names), 10);
  const std::string more =
      shown < std::ssize(names) ? fmt::format(" and {} more", std::ssize(names) - shown) : "";
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "), more);
}

}  // namespace faltung::cli
