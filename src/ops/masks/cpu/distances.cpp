#include "ops/masks/cpu/distances.hpp"

#include <algorithm>
#include <bit>

#include "ops/masks/cpu/nearest.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks::cpu {
namespace {

using Leaves = std::span<const PatchTrees::Leaf>;

constexpr std::size_t task_patches = 64;

/// For each thread, between two reports of progress.
constexpr std::int64_t wave_tasks = 64;

struct Task {
  std::int64_t surface;
  Leaves leaves;
};

std::vector<Task> tasks_of(const PatchTrees& trees, std::int64_t surfaces) {
  std::vector<Task> tasks;
  for (std::int64_t surface = 0; surface < surfaces; ++surface) {
    for (Leaves rest = trees.leaves_of(surface); !rest.empty() && trees.has_partner(surface);) {
      tasks.push_back({surface, rest.first(std::min(rest.size(), task_patches))});
      rest = rest.subspan(tasks.back().leaves.size());
    }
  }
  return tasks;
}

/// The samples of one task. Most of its points share a few distances, so a small table merges those.
class SampleTable {
 public:
  void add(double square, std::uint64_t weight) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    Sample& slot = slots_[std::bit_cast<std::uint64_t>(square) * golden_ratio >> (64 - slot_bits)];
    if (slot.square != square) {
      if (slot.weight > 0) evicted_.push_back(slot);
      slot = {square, 0};
    }
    slot.weight += weight;
  }

  [[nodiscard]] std::vector<Sample> finish() && {
    std::ranges::copy_if(slots_, std::back_inserter(evicted_),
                         [](const Sample& slot) { return slot.weight > 0; });
    return std::move(evicted_);
  }

 private:
  static constexpr int slot_bits = 8;

  std::array<Sample, 1 << slot_bits> slots_{};
  std::vector<Sample> evicted_;
};

class Measurer {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the lists are filled before each use.
  Measurer(const Patches& patches, const PatchTrees& trees, const SurfaceGrid& grid)
      : patches_(patches), trees_(trees), grid_(grid) {}

  std::vector<Sample> measure(const Task& task) && {
    for (const PatchTrees::Leaf& leaf : task.leaves) {
      list_queries(leaf);
      if (queries_.size == 0) continue;
      find_nearest(queries_, trees_.nodes()[leaf.node], trees_.nodes(), trees_.root_of(task.surface ^ 1),
                   patches_.points, grid_.spacing, squares_);
      for (std::size_t index = 0; index < queries_.size; ++index)
        table_.add(squares_[index], weights_[index]);
    }
    return std::move(table_).finish();
  }

 private:
  /// Points that lie on both surfaces need no search.
  void list_queries(const PatchTrees::Leaf& leaf) {
    using Planes = std::array<std::uint64_t, block_side>;
    const PatchTrees::Leaf* const partner = trees_.partner_of(leaf);
    const auto own = std::bit_cast<Planes>(patches_.points[leaf.patch]);
    const auto other = partner != nullptr ? std::bit_cast<Planes>(patches_.points[partner->patch]) : Planes{};
    const PatchNode& box = trees_.nodes()[leaf.node];
    std::uint64_t shared_weight = 0;
    queries_.size = 0;
    for (int z = 0; z < block_side; ++z) {
      for (std::uint64_t bits = own[z]; bits != 0; bits &= bits - 1) {
        const int bit = std::countr_zero(bits);
        const std::array place{z, bit / block_side, bit % block_side};
        const std::uint32_t weight =
            grid_.has_elements
                ? grid_.weights[corners_around(patches_.masks[leaf.patch], z, place[1], place[2])]
                : 1;
        for (std::size_t axis = 0; axis < 3; ++axis)
          queries_.places[axis][queries_.size] = (box.low[axis] & -block_side) + place[axis];
        weights_[queries_.size] = weight;
        const std::uint64_t is_shared = other[z] >> bit & 1;
        shared_weight += is_shared * weight;
        queries_.size += 1 - is_shared;
      }
    }
    table_.add(0, shared_weight);
  }

  const Patches& patches_;
  const PatchTrees& trees_;
  const SurfaceGrid& grid_;
  PointList queries_;
  PointList::Line squares_;
  std::array<std::uint32_t, PointList::capacity> weights_;
  SampleTable table_;
};

}  // namespace

Samples measure_on_cpu(const Pair& pair, const Layer& layer, const SurfaceGrid& grid,
                       const Advance& advance) {
  const Patches patches = find_patches(pair, layer, grid);
  const PatchTrees trees(patches.heads, grid, layer.surfaces,
                         allocate_host(PatchTrees::bytes_for(patches.heads)));
  const std::vector<Task> tasks = tasks_of(trees, layer.surfaces);
  const int workers = patches.heads.size() < task_patches ? 1 : num_threads();
  Samples samples = trees.start_samples();
  for (std::int64_t first = 0; first < std::ssize(tasks); first += wave_tasks * workers) {
    if (first > 0) advance(static_cast<double>(first) / static_cast<double>(tasks.size()));
    Samples found(std::min(wave_tasks * workers, std::ssize(tasks) - first));
    parallel_for(std::ssize(found), workers, [&](std::int64_t index, int) {
      found[index] = Measurer(patches, trees, grid).measure(tasks[first + index]);
    });
    for (std::int64_t index = 0; index < std::ssize(found); ++index)
      std::ranges::copy(found[index], std::back_inserter(samples[tasks[first + index].surface]));
  }
  return samples;
}

}  // namespace faltung::masks::cpu
