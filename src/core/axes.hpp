#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace faltung {

/// The axes counted from 0, where negative ones of `named` count from the end. Refuses one that is named
/// twice, or that the array lacks. `array` is for the message, such as "an image".
[[nodiscard]] std::vector<int> distinct_axes(std::span<const int> named, int rank, std::string_view array);

}  // namespace faltung
