// One launch finds the patches of all surfaces. The host builds their trees from the patches' heads, and then
// each thread searches for one point. See kernels/masks/surface.cl and mask_distance.cl.

#include "ops/masks/gpu/distances.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/masks/patch_trees.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks::gpu {
namespace {

constexpr std::int64_t halo_voxels = std::int64_t{halo_side} * halo_side * halo_side;
constexpr std::int64_t block_points = std::int64_t{block_side} * block_side * block_side;

/// Of the set in which a group gathers the surfaces of its block. Each voxel of a halo may bring two.
constexpr std::int64_t set_slots = 2048;

/// A group takes up to this many points, and merges those whose distances are within a block.
constexpr std::int64_t most_task_points = 2048;

/// Between two reports of progress.
constexpr std::int64_t wave_points = power_of_two(23);

/// The bits of a finding's weight. The rest hold its task.
constexpr int weight_bits = 44;
constexpr std::size_t wave_tasks = std::size_t{1} << (64 - weight_bits);

// These two are as in kernels/masks/distance.cl.
struct Task {
  std::uint32_t own_root, other_root, first_point, points;
};

struct Finding {
  std::uint64_t offset, task_and_weight;
};

struct Wave {
  std::vector<Task> tasks;
  std::vector<std::int64_t> surfaces;  ///< Of each task.
  std::int64_t points = 0;
};

/// Pinned and from the pool where that is large enough, since fresh pages take longer than their use here.
std::shared_ptr<void> host_memory(const Launcher& launcher, std::int64_t bytes) {
  return bytes <= BlockPool::block_bytes ? launcher.device.borrow_staging() : allocate_host(bytes);
}

template <class T>
struct Downloaded {
  Downloaded(const Launcher& launcher, const Buffer& buffer, std::int64_t count)
      : memory(host_memory(launcher, count * std::int64_t{sizeof(T)})),
        values(static_cast<T*>(memory.get()), count) {
    if (count > 0)
      launcher.device.download(buffer.address, memory.get(), count * std::int64_t{sizeof(T)},
                               launcher.stream);
    launcher.device.synchronize(launcher.stream);
  }

  std::shared_ptr<void> memory;
  std::span<const T> values;
};

ElementType real_on(const Device& device) {
  return device.info.has_float64 ? ElementType::float64 : ElementType::float32;
}

struct DevicePatches {
  Buffer heads;
  Buffer rows;
  std::int64_t count = 0;
};

DevicePatches find_patches(const Launcher& launcher, const Layer& layer, const SurfaceGrid& grid) {
  std::vector<Layer::Member> both = layer.members[0];
  both.insert(both.end(), layer.members[1].begin(), layer.members[1].end());
  const Buffer members = launcher.uploaded<Layer::Member>(both);
  const Buffer counter = launcher.scratch(8);
  const auto kernel = launcher.device.make_kernel(surface_program(launcher, grid));
  const std::int64_t patch_bytes = grid.has_elements ? 232 : 64;  // As in kernels/masks/parts/patch.cl.
  // Few volumes have more patches than blocks. Those that do may take a second launch.
  DevicePatches patches{{}, {}, std::max(grid.block_count(), BlockPool::block_bytes / patch_bytes)};
  for (std::int64_t capacity = 0; patches.count > capacity;) {
    capacity = patches.count;
    require_few_enough(capacity);
    patches = {};
    patches.heads = launcher.scratch(capacity * std::int64_t{sizeof(PatchHead)});
    patches.rows = launcher.scratch(capacity * patch_bytes);
    launcher.clear(counter, 8);
    launcher.launch(*kernel, grid.block_count(), grid.shape, grid.blocks,
                    static_cast<std::int32_t>(grid.rank), members,
                    static_cast<std::uint32_t>(layer.members[0].size()),
                    static_cast<std::uint32_t>(layer.members[1].size()), counter,
                    static_cast<std::uint32_t>(capacity), patches.heads, patches.rows);
    patches.count = launcher.downloaded<std::int64_t>(counter.address, 1).front();
  }
  launcher.device.make_kernel(heads_program(launcher, grid))
      ->launch(patches.count / launcher.threads + 1,
               {patches.heads, patches.rows, static_cast<std::uint32_t>(patches.count)}, launcher.stream);
  return patches;
}

/// Small surfaces are cut finer, so that they fill the device too.
std::int64_t task_points_for(const PatchTrees& trees, std::int64_t surfaces, const Launcher& launcher) {
  std::int64_t points = 0;
  for (std::int64_t surface = 0; surface < surfaces; ++surface) points += trees.points_of(surface);
  const std::int64_t filling_groups = 4 * Launcher::resident_groups * launcher.device.info.compute_units;
  return std::clamp(round_up(points / filling_groups, launcher.threads), launcher.threads, most_task_points);
}

std::vector<Wave> waves_of(const PatchTrees& trees, std::int64_t surfaces, const Launcher& launcher) {
  const auto task_points = static_cast<std::uint32_t>(task_points_for(trees, surfaces, launcher));
  std::vector<Wave> waves;
  for (std::int64_t surface = 0; surface < surfaces; ++surface) {
    const std::uint32_t points = trees.has_partner(surface) ? trees.points_of(surface) : 0;
    for (std::uint32_t first = 0; first < points; first += task_points) {
      if (waves.empty() || waves.back().points >= wave_points || waves.back().tasks.size() == wave_tasks)
        waves.emplace_back();
      Wave& wave = waves.back();
      wave.tasks.push_back(
          {trees.root_of(surface), trees.root_of(surface ^ 1), first, std::min(points - first, task_points)});
      wave.surfaces.push_back(surface);
      wave.points += wave.tasks.back().points;
    }
  }
  return waves;
}

class Searcher {
 public:
  Searcher(const Launcher& launcher, const SurfaceGrid& grid, const DevicePatches& patches,
           const PatchTrees& trees)
      : launcher_(launcher),
        grid_(grid),
        patches_(patches),
        real_(real_on(launcher.device)),
        kernel_(launcher.device.make_kernel(distance_program(launcher, grid))),
        nodes_(launcher.uploaded(trees.nodes())),
        weights_(launcher.uploaded<std::uint32_t>(grid.weights)),
        counter_(launcher.scratch(4)) {}

  void search(const Wave& wave, Samples& samples) const {
    const Buffer tasks = launcher_.uploaded<Task>(wave.tasks);
    // Only surfaces that lie far apart overflow a block of the pool, and then a point may need its own
    // finding.
    for (const std::int64_t capacity :
         {BlockPool::block_bytes / std::int64_t{sizeof(Finding)}, wave.points}) {
      const Buffer findings = launcher_.scratch(capacity * std::int64_t{sizeof(Finding)});
      launcher_.clear(counter_, 4);
      kernel_->launch(
          std::ssize(wave.tasks),
          {tasks, nodes_, patches_.rows, weights_, y_bits_, x_bits_, real_bytes(grid_.spacing[0], real_),
           real_bytes(grid_.spacing[1], real_), real_bytes(grid_.spacing[2], real_), counter_,
           static_cast<std::uint32_t>(capacity), findings},
          launcher_.stream);
      const std::uint32_t count = launcher_.downloaded<std::uint32_t>(counter_.address, 1).front();
      if (count <= capacity)
        return sort_out(Downloaded<Finding>(launcher_, findings, count).values, wave, samples);
    }
  }

 private:
  void sort_out(std::span<const Finding> findings, const Wave& wave, Samples& samples) const {
    const auto surface_of = [&](const Finding& finding) {
      return wave.surfaces[finding.task_and_weight >> weight_bits];
    };
    std::vector<std::size_t> counts(samples.size());
    for (const Finding& finding : findings) ++counts[surface_of(finding)];
    for (std::size_t surface = 0; surface < counts.size(); ++surface) {
      if (samples[surface].empty()) samples[surface].reserve(counts[surface]);
    }
    for (const Finding& finding : findings) {
      samples[surface_of(finding)].push_back(
          {grid_.square_of(offset_of(finding)), finding.task_and_weight % power_of_two(weight_bits)});
    }
  }

  /// It is packed with as many bits for y and x as their lengths need.
  [[nodiscard]] Point offset_of(const Finding& finding) const {
    const auto packed = static_cast<std::int64_t>(finding.offset);
    return {packed >> (y_bits_ + x_bits_), (packed >> x_bits_) & (power_of_two(y_bits_) - 1),
            packed & (power_of_two(x_bits_) - 1)};
  }

  const Launcher& launcher_;
  const SurfaceGrid& grid_;
  const DevicePatches& patches_;
  std::int32_t y_bits_ = static_cast<std::int32_t>(ceil_log2(grid_.blocks[1] * block_side));
  std::int32_t x_bits_ = static_cast<std::int32_t>(ceil_log2(grid_.blocks[2] * block_side));
  ElementType real_;
  std::unique_ptr<Kernel> kernel_;
  Buffer nodes_;
  Buffer weights_;
  Buffer counter_;
};

}  // namespace

ProgramSource surface_program(const Launcher& launcher, const SurfaceGrid& grid) {
  ProgramSource program = launcher.program("masks/surface", 4 * (2 * halo_voxels + 2 * set_slots + 4));
  program.integers.insert({{"HAS_ELEMENTS", grid.has_elements}, {"SET_SLOTS", set_slots}});
  return program;
}

ProgramSource heads_program(const Launcher& launcher, const SurfaceGrid& grid) {
  return {.entry = "masks/patch_heads",
          .threads = launcher.threads,
          .integers = {{"HAS_ELEMENTS", grid.has_elements}}};
}

ProgramSource distance_program(const Launcher& launcher, const SurfaceGrid& grid) {
  return {.entry = "masks/distance",
          .threads = launcher.threads,
          .shared_bytes = 8 * block_points,
          .resident_groups = Launcher::resident_groups,
          .integers = {{"HAS_ELEMENTS", grid.has_elements},
                       {"DEEPEST_TREE", deepest_tree},
                       {"WEIGHT_BITS", weight_bits}},
          .types = {{"REAL", real_on(launcher.device)}}};
}

Samples measure_on_gpu(const Launcher& launcher, const Layer& layer, const SurfaceGrid& grid,
                       const Advance& advance) {
  const DevicePatches patches = find_patches(launcher, layer, grid);
  const Downloaded<PatchHead> heads(launcher, patches.heads, patches.count);
  const PatchTrees trees(heads.values, grid, layer.surfaces,
                         host_memory(launcher, PatchTrees::bytes_for(heads.values)));
  const std::vector<Wave> waves = waves_of(trees, layer.surfaces, launcher);
  Samples samples = trees.start_samples();
  if (waves.empty()) return samples;
  const Searcher searcher(launcher, grid, patches, trees);
  for (std::size_t index = 0; index < waves.size(); ++index) {
    if (index > 0) advance(static_cast<double>(index) / static_cast<double>(waves.size()));
    searcher.search(waves[index], samples);
  }
  return samples;
}

}  // namespace faltung::masks::gpu
