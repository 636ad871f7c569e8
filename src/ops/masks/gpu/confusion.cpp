#include "ops/masks/gpu/confusion.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/arithmetic.hpp"

namespace faltung::masks::gpu {
namespace {

// As in kernels/masks/parts/pair_table.cl.
enum SummaryWord { entry_count, faults, summary_words = 4 };

struct Entry {
  std::int64_t prediction, reference, slot;
};

class PairCounter {
 public:
  explicit PairCounter(const Launcher& launcher)
      : launcher_(launcher),
        program_(confusion_program(launcher)),
        kernel_(launcher.device.make_kernel(program_)),
        side_(program_.integers.at("SIDE")) {}

  /// Of the voxels from `first` that 32 bits can count. False if a table of `slots` was too small.
  bool add_pairs(std::int64_t first, std::int64_t slots, std::vector<LabelPair>& pairs) const {
    const std::int64_t voxels = std::min(launcher_.voxels - first, voxels_in_32_bits);
    const std::int64_t tags_start = 4 * (summary_words + side_ * side_);
    const std::int64_t entries_start = tags_start + 8 * slots;
    const Buffer memory = launcher_.scratch(entries_start + slots / 2 * std::int64_t{sizeof(Entry)});
    launcher_.clear(memory, entries_start);
    const std::int64_t groups = std::min(program_.resident_groups * launcher_.device.info.compute_units,
                                         ceil_div(voxels, program_.threads * launcher_.unit));
    launcher_.launch(*kernel_, groups, first, static_cast<std::uint32_t>(voxels), memory,
                     static_cast<std::uint32_t>(slots));

    const auto words = launcher_.downloaded<std::uint32_t>(memory.address, tags_start / 4);
    require_no_faults(launcher_.pair, (words[faults] & 1) != 0, (words[faults] & 2) != 0);
    if (words[entry_count] > slots / 2) return false;
    add_square(std::span(words).subspan(summary_words), pairs);
    if (words[entry_count] == 0) return true;
    const auto counts =
        launcher_.downloaded<std::uint32_t>(advanced(memory.address, tags_start + 4 * slots), slots);
    for (const Entry& entry :
         launcher_.downloaded<Entry>(advanced(memory.address, entries_start), words[entry_count]))
      pairs.push_back({entry.prediction, entry.reference, counts[entry.slot]});
    return true;
  }

 private:
  void add_square(std::span<const std::uint32_t> square, std::vector<LabelPair>& pairs) const {
    std::size_t used = pairs.size();
    // Most runs of cells are empty. In the others every cell is written and only some are kept, since a
    // branch on them is mispredicted.
    constexpr std::int64_t run = 16;
    for (std::int64_t row = 0, side = side_; row < side; ++row) {
      for (std::int64_t first = 0; first < side; first += run) {
        const auto cells = square.subspan(row * side + first, std::min(run, side - first));
        if (std::accumulate(cells.begin(), cells.end(), 0U, std::bit_or{}) == 0) continue;
        if (pairs.size() < used + run) pairs.resize(2 * (used + run));
        for (std::int64_t column = first; const std::uint32_t count : cells) {
          pairs[used] = {row, column++, count};
          used += count != 0 ? 1 : 0;
        }
      }
    }
    pairs.resize(used);
  }

  const Launcher& launcher_;
  ProgramSource program_;
  std::unique_ptr<Kernel> kernel_;
  std::int64_t side_;
};

}  // namespace

// Few large groups, since each has a square to clear and to add up.
ProgramSource confusion_program(const Launcher& launcher) {
  const Limits& limits = launcher.device.limits;
  const std::int64_t group_slots = limits.shared_bytes > 96 << 10 ? 4096 : 512;
  const std::int64_t cells = limits.shared_bytes / 4 - 2 * group_slots - 1;
  // An even side keeps the entries aligned.
  const std::int64_t side = std::min<std::int64_t>(std::llround(std::floor(std::sqrt(cells))) / 2 * 2, 128);
  ProgramSource program = launcher.program("masks/confusion", 4 * (2 * group_slots + side * side + 1));
  program.threads = std::min<std::int64_t>(limits.group_size, 1024);
  program.resident_groups = std::max<std::int64_t>(1024 / program.threads, 1);
  program.integers.insert({{"SIDE", side}, {"GROUP_SLOTS", group_slots}});
  return program;
}

std::vector<LabelPair> confuse_on_gpu(const Launcher& launcher) {
  const PairCounter counter(launcher);
  std::vector<LabelPair> pairs;
  std::int64_t slots = power_of_two(15);
  for (std::int64_t first = 0; first < launcher.voxels; first += voxels_in_32_bits) {
    while (!counter.add_pairs(first, slots, pairs)) {
      require_few_enough_pairs(slots / 2 + 1);
      slots = std::min(4 * slots, 2 * most_label_pairs);
    }
  }
  return pairs;
}

}  // namespace faltung::masks::gpu
