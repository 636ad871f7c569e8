#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/masks/gpu/confusion.hpp"
#include "ops/masks/gpu/distances.hpp"
#include "ops/masks/gpu/launcher.hpp"

namespace faltung::masks::gpu {
namespace {

/// What a group of kernels/masks/count.cl writes.
struct GroupSums {
  std::uint32_t both, predicted, actual, ignored, prediction_faults, reference_faults;
};

class GpuEngine final : public Engine {
 public:
  GpuEngine(const Pair& pair, const Accelerator& device, Stream stream)
      : launcher_(pair, device, stream),
        filling_groups_(Launcher::resident_groups * device.info.compute_units) {}

  [[nodiscard]] const Shape& shape() const override { return launcher_.pair.shape; }

  [[nodiscard]] Site site() const override { return {launcher_.pair, launcher_.device, launcher_.stream}; }

  std::vector<Counts> count(std::int64_t items) override {
    const std::int64_t item_voxels = launcher_.voxels / items;
    const std::int64_t group_voxels = 4 * launcher_.threads * launcher_.unit;
    const std::int64_t item_groups =
        std::max(std::min(ceil_div(items == 1 ? filling_groups_ : 8 * filling_groups_, items),
                          ceil_div(item_voxels, group_voxels)),
                 ceil_div(item_voxels, voxels_in_32_bits));
    const auto kernel = launcher_.kernel("masks/count", sizeof(GroupSums));
    const Buffer results = launcher_.device.borrow_scratch();
    const std::int64_t most_items = results.bytes / (item_groups * std::int64_t{sizeof(GroupSums)});
    std::vector<Counts> counts;
    for (std::int64_t first = 0; first < items; first += most_items) {
      const std::int64_t groups = std::min(most_items, items - first) * item_groups;
      launcher_.launch(*kernel, groups, first, item_voxels, static_cast<std::uint32_t>(item_groups), results);
      const std::vector<GroupSums> sums = launcher_.downloaded<GroupSums>(results.address, groups);
      for (std::int64_t group = 0; group < groups; group += item_groups)
        counts.push_back(added_up(std::span(sums).subspan(group, item_groups), item_voxels));
    }
    return counts;
  }

  void pack(const Address& bits) override {
    const Buffer faults = launcher_.device.borrow_scratch();
    launcher_.clear(faults, 4);
    launcher_.launch(*launcher_.kernel("masks/pack"), ceil_div(launcher_.voxels, 16 * launcher_.threads),
                     launcher_.voxels, bits, faults);
    require_no_faults(launcher_.pair, launcher_.downloaded<std::uint32_t>(faults.address, 1).front() != 0,
                      false);
  }

  std::vector<LabelPair> confuse() override { return confuse_on_gpu(launcher_); }

  void unite(std::span<const std::int64_t> labels, const Address& marks) override {
    const Buffer listed = labels.empty() ? launcher_.device.borrow_scratch() : launcher_.uploaded(labels);
    launcher_.launch(*launcher_.kernel("masks/union"),
                     std::min(ceil_div(launcher_.voxels, launcher_.threads), 8 * filling_groups_),
                     launcher_.voxels, listed, static_cast<std::uint32_t>(labels.size()),
                     std::uint32_t{ignored_in_union}, marks);
    launcher_.device.synchronize(launcher_.stream);
  }

  Samples measure(const Layer& layer, const SurfaceGrid& grid, const Advance& advance) override {
    return measure_on_gpu(launcher_, layer, grid, advance);
  }

 private:
  [[nodiscard]] Counts added_up(std::span<const GroupSums> groups, std::int64_t total) const {
    std::int64_t both = 0;
    std::int64_t predicted = 0;
    std::int64_t actual = 0;
    for (const GroupSums& sums : groups) {
      require_no_faults(launcher_.pair, sums.prediction_faults != 0, sums.reference_faults != 0);
      both += sums.both;
      predicted += sums.predicted;
      actual += sums.actual;
      total -= sums.ignored;
    }
    return counts_from(both, predicted, actual, total);
  }

  Launcher launcher_;
  std::int64_t filling_groups_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Pair& pair, const Device& device, Stream stream) {
  return std::make_unique<GpuEngine>(pair, as_accelerator(device), stream);
}

}  // namespace faltung::masks::gpu
