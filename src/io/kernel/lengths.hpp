#pragma once

#include <string_view>
#include <vector>

#include "io/image_header.hpp"

namespace faltung::io {

/// A number and the unit after it, neither of them checked. Without a number, the step is NaN.
[[nodiscard]] AxisScale parse_length(std::string_view item);

/// A list of sizes above 0, such as "250nm,0.1um". One without a unit takes that of the last, if it has one.
/// `name` is for errors.
[[nodiscard]] std::vector<AxisScale> parse_lengths(std::string_view name, std::string_view list);

}  // namespace faltung::io
