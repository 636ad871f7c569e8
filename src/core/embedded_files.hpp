#pragma once

#include <map>
#include <string_view>

namespace faltung {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;

/// The text of the kernels and the tuning data, by path from the project's root.
[[nodiscard]] const EmbeddedFiles& embedded_files();

}  // namespace faltung
