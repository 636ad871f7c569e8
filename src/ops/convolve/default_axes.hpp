#pragma once

#include <string_view>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::convolution {

/// The last `count` of `rank` axes, which a kernel of `count` axes filters unless others are named.
[[nodiscard]] std::vector<int> last_axes(std::size_t rank, std::size_t count);

/// Refuses to filter the last `count` axes of an array by default if it may be a colour image, whose colours
/// that would mix. `option` is the caller's name for the option that settles it.
void refuse_possible_colour(const Shape& image, std::size_t count, std::string_view option);

}  // namespace faltung::convolution
