#include "ops/exact/gpu/ntt_passes.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "plan/cost_model.hpp"
#include "transform/float/group_fft.hpp"

namespace faltung::exact::gpu {
namespace {

constexpr std::int64_t stage_levels = 5;
constexpr std::int64_t least_column_bits = 3;  // A sector of memory.
constexpr std::int64_t most_column_bits = 8;
// Rows of an odd size leave many registers unused, unless their threads make do with fewer.
constexpr std::int64_t column_registers = 64;
constexpr std::int64_t row_registers = 56;

NttTile tile_of(std::int64_t levels, std::int64_t width) {
  return {levels, width, std::min(levels, stage_levels)};
}

/// The rows take as many levels as they can, but leave short lines half, so that those have more groups. The
/// passes down the columns share the rest evenly.
std::vector<NttTile> tiles_within(std::int64_t leaf, std::int64_t levels, std::int64_t tile_bits) {
  const std::int64_t leaf_bits = ceil_log2(leaf + 1) - 1;
  const std::int64_t row_levels =
      std::min({tile_bits - leaf_bits, levels - 1, std::max(stage_levels, ceil_div(levels, 2))});
  const std::int64_t row_twos = row_levels + std::countr_zero(static_cast<std::uint64_t>(leaf));
  std::vector<NttTile> tiles;
  std::int64_t rest = levels - row_levels;
  for (std::int64_t count = ceil_div(rest, tile_bits - least_column_bits); count > 0; --count) {
    const std::int64_t own = ceil_div(rest, count);
    const std::int64_t column_bits =
        std::clamp(row_levels + leaf_bits - own, least_column_bits, most_column_bits);
    tiles.push_back(tile_of(own, power_of_two(std::min(column_bits, row_twos))));
    rest -= own;
  }
  tiles.push_back(tile_of(row_levels, leaf));
  return tiles;
}

}  // namespace

std::optional<std::vector<NttTile>> ntt_tiles(std::int64_t leaf, std::int64_t leaves, std::int64_t tile_words,
                                              const Limits& limits) {
  const auto fits = [&](const NttTile& tile) {
    return tile.threads() <= limits.group_size && tile.shared_bytes() <= limits.shared_bytes;
  };
  for (std::int64_t bits = ceil_log2(tile_words); bits > ceil_log2(leaf); --bits) {
    std::vector<NttTile> tiles = tiles_within(leaf, ceil_log2(leaves), bits);
    if (std::ranges::all_of(tiles, fits)) return tiles;
  }
  return std::nullopt;
}

std::int64_t NttShape::leaves() const {
  std::int64_t count = 1;
  for (const NttTile& tile : tiles) count <<= tile.levels;
  return count;
}

ProgramSource NttShape::program(const char* entry, const NttTile& tile, const Limits& limits) const {
  return {.entry = entry,
          .threads = tile.threads(),
          .shared_bytes = tile.shared_bytes(),
          .resident_groups =
              floating::resident_groups(round_up(tile.threads(), limits.lanes),
                                        &tile == &tiles.back() ? row_registers : column_registers, limits),
          .integers = {{"LEVELS", tile.levels},
                       {"WIDTH", tile.width},
                       {"REGISTER_BITS", tile.register_bits},
                       {"IS_LAZY", is_lazy ? 1 : 0}},
          .may_start_early = true};
}

double NttShape::seconds(std::int64_t lines, const Device& device) const {
  // For one residue, in the time of an instruction on float32. A 32-bit product takes two, and a high word
  // four.
  const double level = is_lazy ? 4 : 4.5;
  const double leaf_product = (4 * static_cast<double>(leaf) + 14) * (leaf > 16 ? 3 : 1);
  const auto words = static_cast<double>(lines * length());
  const auto pass = [&](const NttTile& tile, double directions, double moves, double other) {
    ProgramSource source = program("", tile, device.limits);
    source.types = {{"REAL", ElementType::uint32}};
    const double run_bytes = &tile == &tiles.back() ? 128 : 4 * static_cast<double>(tile.width);
    return estimate_seconds(
        {.groups = words / static_cast<double>(tile.words()),
         .memory_bytes = 4 * words * moves,
         .cache_bytes = 4 * words * moves * std::max(1.0, 70 / run_bytes),
         .local_words = 2 * words * directions * static_cast<double>(ceil_div(tile.levels, stage_levels)),
         .other_instructions = words * (directions * level * static_cast<double>(tile.levels) + other)},
        source, device);
  };
  double seconds = pass(tiles.back(), 1, 2, 8) + pass(tiles.back(), 2, 3, leaf_product);
  for (std::size_t index = 0; index + 1 < tiles.size(); ++index)
    seconds += 2 * pass(tiles[index], 1, index == 0 ? 1 : 2, 8) + pass(tiles[index], 1, 2, 8);
  return seconds;
}

}  // namespace faltung::exact::gpu
