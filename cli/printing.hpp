#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace faltung::cli {

/// One line without terminal escapes, which file names, work files and drivers' logs may hold.
[[nodiscard]] std::string printable(std::string_view text);

/// To standard output. Bytes that are not UTF-8 are replaced.
void print_indented(const nlohmann::ordered_json& json);

}  // namespace faltung::cli
