#pragma once

/// Files that a crash, a power cut or a full disk must not spoil.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace faltung::mersenne {

/// After a failure or a power cut the file is the older one or the whole new one.
/// With `previous`, the older one is kept under that name.
void write_durably(const std::filesystem::path& file, std::string_view contents,
                   const std::filesystem::path& previous = {});

/// Creates the file if need be, and syncs it. After a failure it is as long as it was.
void append_durably(const std::filesystem::path& file, std::string_view text);

/// Puts `after` in the file's place, unless it no longer holds `before`, as when someone ignores a lock.
[[nodiscard]] bool replace_if_unchanged(const std::filesystem::path& file, std::string_view before,
                                        std::string_view after);

/// Makes the names in the file's folder outlast a power cut.
void sync_folder_of(const std::filesystem::path& file);

/// The file's first bytes, up to `most`.
[[nodiscard]] std::string read_start(const std::filesystem::path& file, std::int64_t most);

/// `cause` is a value of `errno`.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, int cause);

}  // namespace faltung::mersenne
