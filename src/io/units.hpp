#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/image_header.hpp"

namespace faltung::io {

/// The spelling that `AxisScale` uses, such as "um" for "micron". A unit that is not known keeps its own.
[[nodiscard]] std::string canonical_unit(std::string_view unit);

/// How many of `to` make one `from`. Nothing unless both measure the same kind of quantity.
[[nodiscard]] std::optional<double> unit_factor(std::string_view from, std::string_view to);

/// The same scale in another unit, if that measures the same kind of quantity.
[[nodiscard]] std::optional<AxisScale> in_unit(const AxisScale& scale, std::string_view unit);

}  // namespace faltung::io
