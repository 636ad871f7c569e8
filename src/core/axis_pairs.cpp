#include "core/axis_pairs.hpp"

#include <algorithm>
#include <cstdlib>

namespace faltung {

std::vector<AxisPair> merged(std::vector<AxisPair> axes) {
  std::erase_if(axes, [](const AxisPair& axis) { return axis.extent == 1; });
  std::ranges::stable_sort(axes, std::greater{},
                           [](const AxisPair& axis) { return std::abs(axis.output_stride); });
  std::vector<AxisPair> result;
  for (const AxisPair& axis : axes) {
    if (!result.empty() && result.back().input_stride == axis.extent * axis.input_stride &&
        result.back().output_stride == axis.extent * axis.output_stride) {
      result.back() = {result.back().extent * axis.extent, axis.input_stride, axis.output_stride};
    } else {
      result.push_back(axis);
    }
  }
  return result;
}

void for_each_offset(std::span<const AxisPair> axes,
                     const std::function<void(std::int64_t, std::int64_t)>& visit) {
  std::int64_t count = 1;
  for (const AxisPair& axis : axes) count *= axis.extent;
  for (std::int64_t index = 0; index < count; ++index) {
    std::int64_t rest = index;
    std::int64_t input = 0;
    std::int64_t output = 0;
    for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis->extent, ++axis) {
      input += rest % axis->extent * axis->input_stride;
      output += rest % axis->extent * axis->output_stride;
    }
    visit(input, output);
  }
}

}  // namespace faltung
