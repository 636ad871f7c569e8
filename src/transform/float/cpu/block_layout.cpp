#include "transform/float/cpu/block_layout.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "core/arithmetic.hpp"
#include "transform/float/cpu/passes.hpp"

namespace faltung::floating {

std::int64_t transform_lanes(ElementType type) {
  return type == ElementType::float64 ? pass_code<double>().lanes : pass_code<float>().lanes;
}

bool is_smooth(std::int64_t length) {
  for (const int prime : {2, 3, 5}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

std::vector<int> radices_of(std::int64_t length) {
  std::vector<int> result;
  int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  for (; length % 5 == 0; length /= 5) result.push_back(5);
  for (; length % 3 == 0; length /= 3) {
    // A 3 takes along a 2 that would otherwise cost a pass.
    const bool takes_two = twos % 3 == 1 || (twos % 3 == 2 && length % 9 == 0);
    result.push_back(takes_two ? 6 : 3);
    twos -= takes_two ? 1 : 0;
  }
  for (; twos >= 3 && twos != 4; twos -= 3) result.push_back(8);
  for (; twos >= 2; twos -= 2) result.push_back(4);
  if (twos == 1) result.push_back(2);
  // Large radices go where the data is farthest from the core.
  std::ranges::sort(result, std::greater{});
  return result;
}

BlockLayout::BlockLayout(const std::array<std::int64_t, 3>& block_shape, bool transform_x, ElementType type)
    : shape(block_shape), transforms_x(transform_x), lanes(transform_lanes(type)), leaf_shape(block_shape) {
  constexpr std::int64_t leaf_bytes = 24 * 1024;
  const std::int64_t largest_leaf = leaf_bytes / (2 * size_of(type));
  leaf_size = shape[0] * shape[1] * shape[2];
  std::int64_t block = leaf_size;
  for (std::size_t axis = 0; axis < (transforms_x ? 3U : 2U); ++axis) {
    const std::int64_t stride = block / shape[axis];
    for (const int radix : radices_of(axis == 2 ? shape[axis] / lanes : shape[axis])) {
      block /= radix;
      stages.push_back({radix, block, stride});
      if (leaf_size <= largest_leaf) continue;
      ++outer_stages;
      leaves *= radix;
      leaf_size /= radix;
      leaf_shape[axis] /= radix;
    }
  }
  const std::int64_t line = 64 / size_of(type);
  padded_leaf_size = round_up(leaf_size, lanes * lanes);
  imaginary = round_up(padded_leaf_size, line);
  leaf_pitch = 2 * imaginary + line;
}

}  // namespace faltung::floating
