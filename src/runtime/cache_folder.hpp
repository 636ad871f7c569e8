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

/// Writes a file whole, and the folders above it. A failure is ignored, since it costs only time.
void store_if_possible(const std::filesystem::path& file, std::string_view contents);

/// A 128-bit hash as 32 hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view bytes);

}  // namespace faltung
