// Structures are measured in waves, as many side by side as the scratch memory holds, so that small ones fill
// the device too. See kernels/entry/mask_distance.cl.

#include "masks/gpu/distances.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks {
namespace {

/// As in kernels/arith/mask_box.cl.
enum Step : std::int32_t { find_surfaces, scan_z, choose_y, search_x, steps };

struct Box {
  Point start, extent;
  std::int64_t first_voxel;
  std::array<std::int64_t, steps> first_group;
  std::int64_t first_label, labels;
};

struct Wave {
  std::vector<Box> boxes;
  std::vector<std::int64_t> labels;
  std::int64_t voxels = 0;
  std::array<std::int64_t, steps> groups{};

  void add(const Structure& structure, std::int64_t threads) {
    const Point extent = structure.bounds.extent();
    const std::int64_t volume = structure.bounds.volume();
    boxes.push_back(
        {structure.bounds.begin, extent, voxels, groups, std::ssize(labels), std::ssize(structure.labels)});
    labels.insert(labels.end(), structure.labels.begin(), structure.labels.end());
    voxels += volume;
    groups[find_surfaces] += ceil_div(volume, threads);
    groups[scan_z] += ceil_div(2 * extent[1] * extent[2], threads);
    groups[choose_y] += ceil_div(2 * extent[0] * extent[2], threads);
    groups[search_x] += ceil_div(volume, threads);
  }
};

std::vector<Wave> waves_of(std::span<const Structure> structures, const Launcher& launcher) {
  // A voxel takes 13 to 25 bytes.
  const std::int64_t most_voxels = std::min(launcher.device.info.memory_bytes / 256, power_of_two(26));
  std::vector<Wave> waves;
  for (const Structure& structure : structures) {
    if (waves.empty() || waves.back().voxels + structure.bounds.volume() > most_voxels) waves.emplace_back();
    waves.back().add(structure, launcher.threads);
  }
  return waves;
}

class Measurer {
 public:
  Measurer(const Launcher& launcher, const Spacing& spacing, std::int64_t voxels)
      : launcher_(launcher),
        shape_(volume_shape(launcher.pair.shape)),
        real_(launcher.device.info.has_float64 ? ElementType::float64 : ElementType::float32),
        spacing_{real_bytes(spacing[0], real_), real_bytes(spacing[1], real_), real_bytes(spacing[2], real_)},
        surface_kernel_(launcher.kernel("mask_surface", 8)),
        surfaces_(launcher.scratch(voxels)) {
    const ElementType type = std::ranges::max(shape_) < 0xffff ? ElementType::uint16 : ElementType::uint32;
    distance_kernel_ = launcher.device.make_kernel({.entry = "mask_distance",
                                                    .threads = launcher.threads,
                                                    .resident_groups = 4,
                                                    .types = {{"REAL", real_}, {"STEPS", type}}});
    for (Buffer& buffer : steps_) buffer = launcher.scratch(2 * voxels * size_of(type));
  }

  void measure(const Wave& wave, std::size_t first_structure, const TakeSquares& take) const {
    const auto count = static_cast<std::uint32_t>(wave.boxes.size());
    const Buffer boxes = launcher_.uploaded<Box>(wave.boxes);
    const std::vector<std::uint32_t> starts = mark_surfaces(wave, boxes);
    const Buffer cursors = launcher_.uploaded<std::uint32_t>(starts);
    const Buffer results = launcher_.scratch(starts.back() * size_of(real_));
    for (const Step step : {scan_z, choose_y, search_x}) {
      distance_kernel_->launch(wave.groups.at(step),
                               {step, boxes, count, surfaces_, steps_[0], steps_[1], steps_[2], spacing_[0],
                                spacing_[1], spacing_[2], cursors, results},
                               launcher_.stream);
    }
    std::vector<double> squares = download_squares(results, starts.back());
    const auto surface = [&](std::int64_t index) {
      return std::span(squares).subspan(starts[index], starts[index + 1] - starts[index]);
    };
    parallel_for(count, num_threads(), [&](std::int64_t box, int) {
      take(first_structure + box, surface(2 * box), surface(2 * box + 1));
    });
  }

 private:
  /// Returns where each surface starts in a list of all their voxels, and the length of that.
  [[nodiscard]] std::vector<std::uint32_t> mark_surfaces(const Wave& wave, const Buffer& boxes) const {
    const std::int64_t count = std::ssize(wave.boxes);
    const Buffer labels = launcher_.uploaded<std::int64_t>(wave.labels);
    const Buffer sizes = launcher_.scratch(8 * count);
    launcher_.clear(sizes, 8 * count);
    launcher_.launch(*surface_kernel_, wave.groups[find_surfaces], shape_,
                     static_cast<std::int32_t>(launcher_.pair.shape.size()), boxes,
                     static_cast<std::uint32_t>(count), labels, surfaces_, sizes);
    std::vector<std::uint32_t> starts = launcher_.downloaded<std::uint32_t>(sizes.address, 2 * count);
    starts.push_back(0);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    return starts;
  }

  [[nodiscard]] std::vector<double> download_squares(const Buffer& results, std::int64_t count) const {
    if (real_ == ElementType::float64) return launcher_.downloaded<double>(results.address, count);
    const std::vector<float> squares = launcher_.downloaded<float>(results.address, count);
    return {squares.begin(), squares.end()};
  }

  const Launcher& launcher_;
  Point shape_;
  ElementType real_;
  std::array<RealBytes, 3> spacing_;
  std::unique_ptr<Kernel> surface_kernel_;
  std::unique_ptr<Kernel> distance_kernel_;
  Buffer surfaces_;
  std::array<Buffer, 3> steps_;
};

}  // namespace

std::vector<Bounds> bound_on_gpu(const Launcher& launcher, std::span<const std::int64_t> labels) {
  const Point shape = volume_shape(launcher.pair.shape);
  const std::int64_t count = std::ssize(labels);
  const Buffer listed = launcher.uploaded(labels);
  const Buffer results = launcher.scratch(24 * count);
  launcher.clear(results, 24 * count);
  launcher.launch(*launcher.kernel("mask_bounds"),
                  ceil_div(shape[0] * shape[1] * ceil_div(shape[2], launcher.unit), launcher.threads), shape,
                  listed, static_cast<std::uint32_t>(count), results);
  std::vector<Bounds> bounds;
  for (const auto& reach : launcher.downloaded<std::array<std::uint32_t, 6>>(results.address, count))
    bounds.push_back(
        {{shape[0] - reach[0], shape[1] - reach[1], shape[2] - reach[2]}, {reach[3], reach[4], reach[5]}});
  return bounds;
}

void measure_on_gpu(const Launcher& launcher, std::span<const Structure> structures, const Spacing& spacing,
                    const TakeSquares& take, const std::function<void(std::size_t)>& advance) {
  const std::vector<Wave> waves = waves_of(structures, launcher);
  const std::int64_t voxels = std::ranges::max_element(waves, {}, &Wave::voxels)->voxels;
  // Both surfaces of a wave are numbered in 32 bits.
  if (voxels >= power_of_two(31))
    fail(ErrorKind::unsupported, "a label's box has {} voxels, and a GPU measures under 2^31; use the CPU",
         voxels);
  const Measurer measurer(launcher, spacing, voxels);
  std::size_t done = 0;
  for (const Wave& wave : waves) {
    measurer.measure(wave, done, take);
    advance(done += wave.boxes.size());
  }
}

}  // namespace faltung::masks
