#include "ops/masks/patch_trees.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks {
namespace {

using Place = std::array<std::uint32_t, 3>;

/// Fewer are done before a second thread would start.
constexpr std::size_t patches_for_threads = 4096;

Place place_of(std::uint32_t block, const Point& blocks) {
  const auto width = static_cast<std::uint32_t>(blocks[2]);
  const auto height = static_cast<std::uint32_t>(blocks[1]);
  return {block / width / height, block / width % height, block % width};
}

/// Interleaves the bits of a block's coordinates, for as long as each axis has any.
class ZOrder {
 public:
  explicit ZOrder(const Point& blocks) {
    for (int level = 0; power_of_two(level) < std::ranges::max(blocks); ++level) {
      for (const std::size_t axis : {2, 1, 0}) {
        if (power_of_two(level) >= blocks.at(axis)) continue;
        ByteTable& table = tables_.at(axis).at(level / 8);
        for (std::size_t byte = 0; byte < table.size(); ++byte)
          table.at(byte) |= (byte >> level % 8 & 1) << bits_;
        ++bits_;
      }
    }
  }

  [[nodiscard]] int bits() const { return bits_; }

  std::uint64_t operator()(const Place& place) const {
    std::uint64_t key = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::uint32_t rest = place[axis], byte = 0; rest != 0; rest >>= 8, ++byte)
        key |= tables_[axis][byte][rest & 255];
    }
    return key;
  }

 private:
  using ByteTable = std::array<std::uint64_t, 256>;

  std::array<std::array<ByteTable, 4>, 3> tables_{};
  int bits_ = 0;
};

PatchNode leaf_of(const PatchHead& head, std::uint32_t patch, const Point& blocks) {
  PatchNode node{.low = {}, .high = {}, .second_child = 0, .patch = patch};
  const Place place = place_of(head.block, blocks);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint32_t used = head.occupied >> 8 * axis & 255;
    const auto origin = static_cast<std::int32_t>(place[axis] * block_side);
    node.low[axis] = origin + std::countr_zero(used);
    node.high[axis] = origin + 31 - std::countl_zero(used);
  }
  return node;
}

}  // namespace

PatchTrees::PatchTrees(std::span<const PatchHead> heads, const SurfaceGrid& grid, std::int64_t surfaces,
                       std::shared_ptr<void> memory)
    : points_(surfaces), starts_(surfaces + 1), memory_(std::move(memory)) {
  require_few_enough(std::ssize(heads));
  for (const PatchHead& head : heads) starts_[head.surface] += head.points > 0 ? 1 : 0;
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  nodes_ = {static_cast<PatchNode*>(memory_.get()), 2 * std::size_t{starts_.back()}};
  leaves_ = {static_cast<Leaf*>(static_cast<void*>(nodes_.data() + nodes_.size())), starts_.back()};
  for (auto patch = static_cast<std::uint32_t>(heads.size()); patch-- > 0;) {
    if (heads[patch].points > 0) leaves_[--starts_[heads[patch].surface]].patch = patch;
  }

  const ZOrder order(grid.blocks);
  block_bits_ = order.bits();
  parallel_for(
      surfaces, heads.size() < patches_for_threads ? 1 : num_threads(), [&](std::int64_t surface, int) {
        const std::span leaves = leaves_.subspan(starts_[surface], leaves_of(surface).size());
        for (Leaf& leaf : leaves)
          leaf.key = static_cast<std::uint64_t>(surface) << block_bits_ |
                     order(place_of(heads[leaf.patch].block, grid.blocks));
        const std::uint64_t points = leaves.empty() ? 0 : build(leaves, root_of(surface), heads, grid.blocks);
        require_few_enough(static_cast<std::int64_t>(points));
        points_[surface] = static_cast<std::uint32_t>(points);
      });
}

// Splitting by the highest bit in which keys differ sorts them too.
// NOLINTNEXTLINE(misc-no-recursion)
std::uint64_t PatchTrees::build(std::span<Leaf> leaves, std::uint32_t node, std::span<const PatchHead> heads,
                                const Point& blocks) {
  if (leaves.size() == 1) {
    leaves[0].node = node;
    nodes_[node] = leaf_of(heads[leaves[0].patch], leaves[0].patch, blocks);
    return heads[leaves[0].patch].points;
  }
  std::uint64_t differing = 0;
  for (const Leaf& leaf : leaves) differing |= leaf.key ^ leaves[0].key;
  const auto upper = std::ranges::partition(
      leaves, [bit = std::bit_floor(differing)](const Leaf& leaf) { return (leaf.key & bit) == 0; });
  const auto lower = static_cast<std::uint32_t>(leaves.size() - upper.size());
  const std::uint32_t second = node + 2 * lower;
  const std::uint64_t before = build(leaves.first(lower), node + 1, heads, blocks);
  const std::uint64_t after = build(leaves.subspan(lower), second, heads, blocks);
  nodes_[node] = {.low = {}, .high = {}, .second_child = second, .patch = static_cast<std::uint32_t>(before)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    nodes_[node].low[axis] = std::min(nodes_[node + 1].low[axis], nodes_[second].low[axis]);
    nodes_[node].high[axis] = std::max(nodes_[node + 1].high[axis], nodes_[second].high[axis]);
  }
  return before + after;
}

const PatchTrees::Leaf* PatchTrees::partner_of(const Leaf& leaf) const {
  const std::uint64_t key = leaf.key ^ std::uint64_t{1} << block_bits_;
  const std::span others = leaves_of(static_cast<std::int64_t>(key >> block_bits_));
  const auto found = std::ranges::lower_bound(others, key, {}, &Leaf::key);
  return found != others.end() && found->key == key ? &*found : nullptr;
}

Samples PatchTrees::start_samples() const {
  Samples samples(starts_.size() - 1);
  for (std::int64_t surface = 0; surface < std::ssize(samples); ++surface) {
    if (!leaves_of(surface).empty() && !has_partner(surface))
      samples[surface] = {{std::numeric_limits<double>::infinity(), 1}};
  }
  return samples;
}

void require_few_enough(std::int64_t count) {
  if (count >= power_of_two(31))
    fail(ErrorKind::unsupported,
         "the surfaces are past the limit for distances; are both operands label volumes?");
}

}  // namespace faltung::masks
