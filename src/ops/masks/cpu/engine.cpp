#include <atomic>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "ops/masks/cpu/distances.hpp"
#include "ops/masks/cpu/pair_table.hpp"
#include "ops/masks/cpu/runs.hpp"
#include "ops/masks/cpu/word_loops.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks::cpu {
namespace {

constexpr std::int64_t task_voxels = power_of_two(20);

using Sums = std::array<std::int64_t, 4>;

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(Pair pair)
      : pair_(std::move(pair)),
        voxels_(element_count(pair_.shape)),
        prediction_(pair_, false),
        reference_(pair_, true),
        workers_(static_cast<int>(std::min<std::int64_t>(num_threads(), ceil_div(voxels_, task_voxels)))) {}

  [[nodiscard]] const Shape& shape() const override { return pair_.shape; }

  [[nodiscard]] Site site() const override { return {pair_, cpu_device(), {}}; }

  std::vector<Counts> count(std::int64_t items) override {
    const std::int64_t item_voxels = voxels_ / items;
    std::vector<Sums> totals(items);
    for_each_task([&](std::int64_t begin, std::int64_t end, int) {
      for (std::int64_t item = begin / item_voxels; item * item_voxels < end; ++item) {
        const Sums sums =
            count_range(std::max(begin, item * item_voxels), std::min(end, (item + 1) * item_voxels));
        for (std::size_t index = 0; index < sums.size(); ++index)
          std::atomic_ref(totals[item].at(index)) += sums.at(index);
      }
    });
    std::vector<Counts> counts;
    counts.reserve(items);
    for (const Sums& sums : totals)
      counts.push_back(counts_from(sums[0], sums[1], sums[2], item_voxels - sums[3]));
    return counts;
  }

  void pack(const Address& bits) override {
    std::byte* const bytes = static_cast<std::byte*>(bits.base) + bits.offset;
    for_each_task([&](std::int64_t begin, std::int64_t end, int) {
      for (BitBlock block{}; begin < end; begin += BitBlock::voxels) {
        const std::int64_t count = std::min(end - begin, BitBlock::voxels);
        require_no_faults(pair_, prediction_.read_bits(begin, count, block), false);
        std::memcpy(bytes + begin / 8, block.set.data(), ceil_div(count, 8));
      }
    });
  }

  std::vector<LabelPair> confuse() override {
    std::vector<PairTable> tables(workers_, PairTable(voxels_));
    for_each_task([&](std::int64_t begin, std::int64_t end, int worker) {
      PairTable& table = tables[worker];
      RunFinder(pair_).for_each(begin, end, [&](const Run& run) {
        table.add({run.prediction, run.reference, run.length});
      });
    });
    std::vector<LabelPair> pairs;
    for (const PairTable& table : tables) table.append_to(pairs);
    return pairs;
  }

  void unite(std::span<const std::int64_t> labels, const Address& marks) override {
    auto* const bytes = static_cast<std::uint8_t*>(marks.base);
    for_each_task([&](std::int64_t begin, std::int64_t end, int) {
      if (pair_.ignore) std::fill(bytes + begin, bytes + end, ignored_in_union);
      RunFinder(pair_).for_each(begin, end, [&](const Run& run) {
        std::fill_n(bytes + run.begin, run.length, std::ranges::binary_search(labels, run.reference) ? 1 : 0);
      });
    });
  }

  Samples measure(const Layer& layer, const SurfaceGrid& grid, const Advance& advance) override {
    return measure_on_cpu(pair_, layer, grid, advance);
  }

 private:
  void for_each_task(
      const std::function<void(std::int64_t begin, std::int64_t end, int worker)>& work) const {
    parallel_for(ceil_div(voxels_, task_voxels), workers_, [&](std::int64_t task, int worker) {
      work(task * task_voxels, std::min(voxels_, (task + 1) * task_voxels), worker);
    });
  }

  [[nodiscard]] Sums count_range(std::int64_t begin, std::int64_t end) const {
    Sums totals{};
    BitBlock predicted;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    BitBlock actual;     // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::int64_t first = begin / 64 * 64; first < end; first += BitBlock::voxels) {
      const std::int64_t count = std::min(end - first, BitBlock::voxels);
      require_no_faults(pair_, prediction_.read_bits(first, count, predicted),
                        reference_.read_bits(first, count, actual));
      const std::uint64_t from_begin = ~std::uint64_t{0} << std::max<std::int64_t>(begin - first, 0);
      for (std::uint64_t* word : {predicted.set.data(), actual.set.data(), actual.ignored.data()})
        *word &= from_begin;
      std::ranges::transform(totals, count_words(predicted, actual, ceil_div(count, 64)), totals.begin(),
                             std::plus{});
    }
    return totals;
  }

  Pair pair_;
  std::int64_t voxels_;
  Reader prediction_;
  Reader reference_;
  int workers_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Pair& pair) { return std::make_unique<CpuEngine>(pair); }

}  // namespace faltung::masks::cpu
