#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace faltung {

/// An axis that an input and an output share, with its stride in bytes in each.
struct AxisPair {
  std::int64_t extent = 1;
  std::int64_t input_stride = 0;
  std::int64_t output_stride = 0;
};

/// The fewest axes that visit the same pairs of elements, from the largest output stride to the smallest.
[[nodiscard]] std::vector<AxisPair> merged(std::vector<AxisPair> axes);

/// Calls `visit` with the input and output offsets of each index along `axes`.
void for_each_offset(std::span<const AxisPair> axes,
                     const std::function<void(std::int64_t, std::int64_t)>& visit);

}  // namespace faltung
