#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "faltung/element_type.hpp"

namespace faltung::io {

/// NumPy's code without its byte order: "u2", "f4", "b1".
[[nodiscard]] std::string type_code(ElementType type);

/// The inverse. A byte order in front is ignored.
[[nodiscard]] std::optional<ElementType> type_of_code(std::string_view code);

}  // namespace faltung::io
