#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace faltung {

/// `FALTUNG_CACHE_DIR`, or `faltung` in the XDG cache folder. Empty where the user has no home.
[[nodiscard]] std::optional<std::filesystem::path> cache_folder();

/// The bytes of a file, or none if it cannot be read.
[[nodiscard]] std::string read_file_or_nothing(const std::filesystem::path& path);

/// A 128-bit hash as 32 hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view bytes);

}  // namespace faltung
