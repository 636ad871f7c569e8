#include "ops/mersenne/square/gpu/split.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace faltung::mersenne::gpu {
namespace {

std::vector<int> stages_of(int levels) {
  std::vector<int> stages(ceil_div(levels, 3), 3);
  if (levels % 3 != 0) stages.front() = levels % 3;
  return stages;
}

}  // namespace

Split Split::of(const Parameters& parameters) {
  const std::int64_t length = parameters.at("length");
  const int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  const int row_bits = ceil_log2(parameters.at("row"));
  return {length >> twos, twos - row_bits, row_bits, ceil_log2(parameters.at("piece")),
          ceil_log2(parameters.at("columns"))};
}

std::vector<int> Split::column_stages() const {
  std::vector<int> stages = stages_of(height_bits);
  std::ranges::reverse(stages);
  return stages;
}

std::vector<int> Split::cutting_stages() const { return stages_of(row_bits - piece_bits); }
std::vector<int> Split::piece_stages() const { return stages_of(piece_bits); }

std::int64_t Split::word_at(std::int64_t plane, std::int64_t place) const {
  while (place % odd != plane) place += length() / odd;
  return place;
}

std::int64_t Split::stored_point(std::int64_t point) const {
  const std::int64_t across = point % power_of_two(row_bits - 1);
  const std::int64_t row = (point >> (row_bits - 1)) % power_of_two(height_bits);
  const std::int64_t plane = (across >> column_bits) * odd + 2 * point % odd;
  return ((plane << height_bits | row) << column_bits) + across % power_of_two(column_bits);
}

}  // namespace faltung::mersenne::gpu
