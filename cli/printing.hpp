#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace faltung::cli {

/// One line without terminal escapes, which file names, work files and drivers' logs may hold.
[[nodiscard]] std::string printable(std::string_view text);

/// Each is one line on standard error.
void print_error(std::string_view message);
void print_note(std::string_view message);

/// To standard output. Bytes that are not UTF-8 are replaced.
void print_indented(const nlohmann::ordered_json& json);

}  // namespace faltung::cli
