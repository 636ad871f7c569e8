#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "masks/gpu/distances.hpp"
#include "masks/gpu/launcher.hpp"

namespace faltung::masks {
namespace {

/// What a group of kernels/entry/mask_count.cl writes.
struct GroupSums {
  std::uint32_t both, predicted, actual, ignored, prediction_faults, reference_faults;
};

/// As in kernels/entry/mask_confusion.cl.
struct TableSummary {
  std::uint32_t entries, faults;
  std::array<std::uint32_t, 2> unused;
};

struct TableEntry {
  std::int64_t prediction, reference, slot;
};

constexpr std::int64_t resident_groups = 8;
constexpr std::int64_t voxels_in_32_bits = power_of_two(31);

class GpuEngine final : public Engine {
 public:
  GpuEngine(const Pair& pair, const Accelerator& device, Stream stream)
      : launcher_(pair, device, stream), filling_groups_(resident_groups * device.info.compute_units) {}

  std::vector<Counts> count(std::int64_t items) override {
    const std::int64_t item_voxels = launcher_.voxels / items;
    const std::int64_t group_voxels = 4 * launcher_.threads * launcher_.unit;
    const std::int64_t item_groups =
        std::max(std::min(ceil_div(items == 1 ? filling_groups_ : 4 * filling_groups_, items),
                          ceil_div(item_voxels, group_voxels)),
                 ceil_div(item_voxels, voxels_in_32_bits));
    const auto kernel = launcher_.kernel("mask_count", sizeof(GroupSums));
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
    launcher_.launch(*launcher_.kernel("mask_pack"), ceil_div(launcher_.voxels, 16 * launcher_.threads),
                     launcher_.voxels, bits, faults);
    require_no_faults(launcher_.pair, launcher_.downloaded<std::uint32_t>(faults.address, 1).front() != 0,
                      false);
  }

  std::vector<LabelPair> confuse() override {
    constexpr std::int64_t group_slots = 1024;
    const auto kernel = launcher_.kernel("mask_confusion", 8 * group_slots);
    std::vector<LabelPair> pairs;
    std::int64_t slots = power_of_two(14);
    for (std::int64_t first = 0; first < launcher_.voxels; first += voxels_in_32_bits) {
      while (!add_pairs(*kernel, first, slots, pairs)) {
        require_few_enough_pairs(slots / 2 + 1);
        slots = std::min(16 * slots, 2 * most_label_pairs);
      }
    }
    return pairs;
  }

  std::vector<Bounds> bound(std::span<const std::int64_t> labels) override {
    return bound_on_gpu(launcher_, labels);
  }

  void measure(std::span<const Structure> structures, const Spacing& spacing, const TakeSquares& take,
               const std::function<void(std::size_t)>& advance) override {
    measure_on_gpu(launcher_, structures, spacing, take, advance);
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

  /// False if the table was too small. Its memory holds the tags, the counts, the summary and the entries.
  bool add_pairs(Kernel& kernel, std::int64_t first, std::int64_t slots,
                 std::vector<LabelPair>& pairs) const {
    constexpr std::int64_t usual_entries = 2048;
    constexpr std::int64_t entry_bytes = sizeof(TableEntry);
    const std::int64_t voxels = std::min(launcher_.voxels - first, voxels_in_32_bits);
    const std::int64_t entries_start = 8 * slots + std::int64_t{sizeof(TableSummary)};
    const Buffer table = launcher_.scratch(entries_start + slots / 2 * entry_bytes);
    launcher_.clear(table, entries_start);
    launcher_.launch(kernel, std::min(filling_groups_, ceil_div(voxels, launcher_.threads * launcher_.unit)),
                     first, static_cast<std::uint32_t>(voxels), table, static_cast<std::uint32_t>(slots));

    // One transfer usually brings everything.
    const auto words = launcher_.downloaded<std::uint32_t>(
        advanced(table.address, 4 * slots), (entries_start + usual_entries * entry_bytes) / 4 - slots);
    TableSummary summary{};
    std::memcpy(&summary, &words[slots], sizeof summary);
    require_no_faults(launcher_.pair, (summary.faults & 1) != 0, (summary.faults & 2) != 0);
    if (summary.entries > slots / 2) return false;
    std::vector<TableEntry> entries(summary.entries);
    if (summary.entries > usual_entries) {
      entries = launcher_.downloaded<TableEntry>(advanced(table.address, entries_start), summary.entries);
    } else if (!entries.empty()) {
      std::memcpy(entries.data(), &words[entries_start / 4 - slots], entries.size() * entry_bytes);
    }
    for (const TableEntry& entry : entries)
      pairs.push_back({entry.prediction, entry.reference, words[entry.slot]});
    return true;
  }

  Launcher launcher_;
  std::int64_t filling_groups_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const Pair& pair, const Device& device, Stream stream) {
  return std::make_unique<GpuEngine>(pair, as_accelerator(device), stream);
}

}  // namespace faltung::masks
