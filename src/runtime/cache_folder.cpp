#include "runtime/cache_folder.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/atomic_file.hpp"
#include "faltung/error.hpp"

namespace faltung {
namespace {

std::filesystem::path path_from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::optional<std::filesystem::path> cache_folder() {
  if (auto own = path_from_environment("FALTUNG_CACHE_DIR"); !own.empty()) return own;
  if (auto xdg = path_from_environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "faltung";
  if (auto home = path_from_environment("HOME"); !home.empty()) return home / ".cache" / "faltung";
  return std::nullopt;
}

std::string read_file_or_nothing(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

void store_if_possible(const std::filesystem::path& file, std::string_view contents) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  try {
    write_file_atomically(file, contents);
  } catch (const Error&) {
    // The next process does the work again.
  }
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace faltung
