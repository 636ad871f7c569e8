// A strip of blocks is painted from the runs of its rows, with a bit for each voxel of each mask that a block
// holds. Surfaces then come from shifts of those bits.

#include "ops/masks/cpu/patches.hpp"

#include <bit>

#include "core/arithmetic.hpp"
#include "ops/masks/cpu/runs.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks::cpu {
namespace {

constexpr std::int64_t strip_blocks = 128;

/// Fewer are done before a second thread would start.
constexpr std::int64_t blocks_for_threads = 256;

constexpr std::int64_t no_surface = -1;

struct Block {
  std::vector<std::int64_t> surfaces;
  std::vector<HaloRows> masks;
  HaloRows ignored{};

  HaloRows& mask_of(std::int64_t surface) {
    const auto found = std::ranges::find(surfaces, surface);
    if (found != surfaces.end()) return masks[found - surfaces.begin()];
    surfaces.push_back(surface);
    return masks.emplace_back();
  }
};

/// `row` is in the halo's numbering, and the result in the block's.
unsigned surface_voxels(const HaloRows& mask, const HaloRows& ignored, int row) {
  const auto covered = [&](int step) -> unsigned { return mask[row + step] | ignored[row + step]; };
  const unsigned inside =
      covered(0) << 1 & covered(0) >> 1 & covered(-1) & covered(1) & covered(-halo_side) & covered(halo_side);
  return (mask[row] & ~inside) >> 1;
}

unsigned surface_elements(const HaloRows& mask, const HaloRows& ignored, int row) {
  unsigned some = 0;
  unsigned all = ~0U;
  unsigned unknown = 0;
  for (const int step : {0, 1, halo_side, halo_side + 1}) {
    some |= mask[row - step];
    all &= mask[row - step];
    unknown |= ignored[row - step];
  }
  return (some | some >> 1) & ~(all & all >> 1) & ~(unknown | unknown >> 1);
}

/// One thread's work.
class StripReader {
 public:
  StripReader(const Pair& pair, const Layer& layer, const SurfaceGrid& grid)
      : layer_(layer), grid_(grid), runs_(pair), blocks_(std::min(strip_blocks, grid.blocks[2])) {}

  /// From the block at `first` on along x.
  void read(const Point& first) {
    count_ = std::min(strip_blocks, grid_.blocks[2] - first[2]);
    origin_ = first[2] * block_side - 1;
    for (int z = 0; z < halo_side; ++z) {
      for (int y = 0; y < halo_side; ++y)
        paint_row(first[0] * block_side + z - 1, first[1] * block_side + y - 1, z * halo_side + y);
    }
    for (std::int64_t x = 0; x < count_; ++x)
      take_patches(blocks_[x], (first[0] * grid_.blocks[1] + first[1]) * grid_.blocks[2] + first[2] + x);
  }

  Patches patches;

 private:
  [[nodiscard]] std::int64_t surface_of(int side, std::int64_t label) {
    Layer::Member& last = last_found_.at(side);
    if (last.label == label && has_found_.at(side)) return last.surface;
    const std::vector<Layer::Member>& members = layer_.members.at(side);
    const auto found = std::ranges::lower_bound(members, label, {}, &Layer::Member::label);
    last = {label, found != members.end() && found->label == label ? found->surface : no_surface};
    has_found_.at(side) = true;
    return last.surface;
  }

  /// Visits the blocks whose halos hold voxels from `begin` to `end` of a row, with the bits of those.
  template <class Visit>
  void for_each_block(std::int64_t begin, std::int64_t end, Visit visit) {
    if (begin == end) return;
    const std::int64_t last = std::min((end - 1) / block_side, count_ - 1);
    for (std::int64_t x = std::max<std::int64_t>(begin - 2, 0) / block_side; x <= last; ++x) {
      const auto below = [&](std::int64_t place) {
        return (1U << std::clamp<std::int64_t>(place - x * block_side, 0, halo_side)) - 1;
      };
      visit(blocks_[x], static_cast<std::uint16_t>(below(end) & ~below(begin)));
    }
  }

  void paint_row(std::int64_t z, std::int64_t y, int row) {
    const auto [depth, height, width] = grid_.shape;
    if (z < 0 || z >= depth || y < 0 || y >= height) return;
    const std::int64_t start = (z * height + y) * width + origin_;
    const std::int64_t end = std::min(count_ * block_side + 2, width - origin_);
    std::int64_t painted = origin_ < 0 ? 1 : 0;
    // What lies between the runs is ignored.
    const auto skip_to = [&](std::int64_t place) {
      for_each_block(painted, place, [&](Block& block, std::uint16_t bits) { block.ignored[row] |= bits; });
    };
    runs_.for_each(start + painted, start + end, [&](const Run& run) {
      const std::int64_t begin = run.begin - start;
      skip_to(begin);
      painted = begin + run.length;
      for (const std::int64_t surface : {surface_of(0, run.prediction), surface_of(1, run.reference)}) {
        if (surface == no_surface) continue;
        for_each_block(begin, painted,
                       [&](Block& block, std::uint16_t bits) { block.mask_of(surface)[row] |= bits; });
      }
    });
    skip_to(end);
  }

  /// Copies the one row or plane along each axis that the grid lacks to both its sides.
  void extend(HaloRows& rows) const {
    if (!grid_.has_axis(1)) rows[halo_side] = rows[halo_side + 2] = rows[halo_side + 1];
    for (int y = 0; y < halo_side && !grid_.has_axis(0); ++y)
      rows[y] = rows[y + 2 * halo_side] = rows[y + halo_side];
  }

  void take_patch(PatchHead head, const HaloRows& mask, const HaloRows& ignored) {
    PatchRows points{};
    for (int z = 0; z < (grid_.has_axis(0) ? block_side : 1); ++z) {
      for (int y = 0; y < (grid_.has_axis(1) ? block_side : 1); ++y) {
        const int row = (z + 1) * halo_side + y + 1;
        const auto bits = static_cast<std::uint8_t>(grid_.has_elements ? surface_elements(mask, ignored, row)
                                                                       : surface_voxels(mask, ignored, row));
        points[z * block_side + y] = bits;
        head.occupied |= bits == 0 ? 0 : 1U << z | 0x100U << y | unsigned{bits} << 16;
      }
    }
    if (head.occupied == 0) return;
    for (const std::uint64_t plane : std::bit_cast<std::array<std::uint64_t, block_side>>(points))
      head.points += std::popcount(plane);
    patches.heads.push_back(head);
    patches.points.push_back(points);
    if (grid_.has_elements) patches.masks.push_back(mask);
  }

  /// Leaves the block empty.
  void take_patches(Block& block, std::int64_t number) {
    extend(block.ignored);
    for (std::size_t index = 0; index < block.masks.size(); ++index) {
      extend(block.masks[index]);
      take_patch(
          {static_cast<std::uint32_t>(block.surfaces[index]), static_cast<std::uint32_t>(number), 0, 0},
          block.masks[index], block.ignored);
    }
    block.surfaces.clear();
    block.masks.clear();
    block.ignored = {};
  }

  const Layer& layer_;
  const SurfaceGrid& grid_;
  RunFinder runs_;
  std::vector<Block> blocks_;
  std::int64_t count_ = 0;   ///< Of the blocks in use.
  std::int64_t origin_ = 0;  ///< Of the first one's halo, along x.
  std::array<Layer::Member, 2> last_found_{};
  std::array<bool, 2> has_found_{};
};

template <class T>
void move_to_end(std::vector<T>& from, std::vector<T>& to) {
  if (to.empty()) return to.swap(from);
  to.insert(to.end(), from.begin(), from.end());
  from = {};
}

}  // namespace

Patches find_patches(const Pair& pair, const Layer& layer, const SurfaceGrid& grid) {
  const int workers = grid.block_count() < blocks_for_threads ? 1 : num_threads();
  const std::int64_t strips = ceil_div(grid.blocks[2], strip_blocks);
  std::vector<StripReader> readers(workers, StripReader(pair, layer, grid));
  parallel_for(grid.blocks[0] * grid.blocks[1] * strips, workers, [&](std::int64_t strip, int worker) {
    const std::int64_t row = strip / strips;
    readers[worker].read({row / grid.blocks[1], row % grid.blocks[1], strip % strips * strip_blocks});
  });
  Patches all;
  for (StripReader& reader : readers) {
    move_to_end(reader.patches.heads, all.heads);
    move_to_end(reader.patches.points, all.points);
    move_to_end(reader.patches.masks, all.masks);
  }
  return all;
}

}  // namespace faltung::masks::cpu
