// Threads take slabs of rows: first to list their runs, then to join those to the runs of earlier rows, in
// one forest that all share without locks.

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "ops/masks/cpu/forest.hpp"
#include "ops/masks/cpu/runs.hpp"
#include "ops/masks/instances/component_set.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks::cpu {
namespace {

constexpr std::int64_t slab_voxels = power_of_two(18);

/// Along x, up to but not including `end`.
struct Stretch {
  std::int32_t begin = 0;
  std::int32_t end = 0;
  std::uint32_t kind = 0;
};

/// The runs of one row, and the number of the first among all.
struct Row {
  std::span<const Stretch> runs;
  std::uint32_t first = 0;
};

/// Visits the numbers of each two runs of one kind that come within `reach` along x.
template <class Visit>
void for_each_contact(const Row& own, const Row& other, std::int32_t reach, const Visit& visit) {
  std::uint32_t first = 0;
  for (std::uint32_t index = 0; index < own.runs.size(); ++index) {
    const Stretch& run = own.runs[index];
    while (first < other.runs.size() && other.runs[first].end <= run.begin - reach) ++first;
    for (std::uint32_t near = first; near < other.runs.size() && other.runs[near].begin - reach < run.end;
         ++near) {
      if (other.runs[near].kind == run.kind) visit(own.first + index, other.first + near);
    }
  }
}

class CpuComponents final : public ComponentSet {
 public:
  CpuComponents(const Pair& pair, const Joining& joining)
      : pair_(pair),
        shape_(volume_shape(pair.shape)),
        slab_rows_(ceil_div(slab_voxels, shape_[2])),
        rows_(shape_[0] * shape_[1]),
        slabs_(ceil_div(std::ssize(rows_), slab_rows_)) {
    for_each_slab([&](std::int64_t begin, std::int64_t end) { list_runs(begin, end, joining); });
    std::uint32_t runs = 0;
    for (Row& row : rows_) row.first = std::exchange(runs, runs + row.runs.size());
    Forest forest(runs);
    for_each_slab([&](std::int64_t begin, std::int64_t end) {
      for_each_near(begin, end, *this, joining.reach,
                    [&](std::uint32_t own, std::uint32_t other) { forest.unite(own, other); });
    });
    numbers_ = std::move(forest).numbers();
    count_ = numbers_.empty() ? 0 : std::ranges::max(numbers_);
  }

  [[nodiscard]] std::int64_t count() const override { return count_; }

  [[nodiscard]] std::vector<std::uint32_t> kinds() const override {
    std::vector<std::uint32_t> kinds(count_ + 1);
    auto number = numbers_.begin();
    for (const std::vector<Stretch>& slab : slabs_) {
      for (const Stretch& run : slab) kinds[*number++] = run.kind;
    }
    return kinds;
  }

  void paint(const Address& numbers) const override {
    auto* const voxels = static_cast<std::int32_t*>(numbers.base);
    for_each_slab([&](std::int64_t begin, std::int64_t end) {
      std::fill(voxels + begin * shape_[2], voxels + end * shape_[2], pair_.ignore ? ignored_number : 0);
      if (pair_.ignore) {
        RunFinder(pair_).for_each(begin * shape_[2], end * shape_[2],
                                  [&](const Run& run) { std::fill_n(voxels + run.begin, run.length, 0); });
      }
      for (std::int64_t row = begin; row < end; ++row) {
        std::uint32_t index = rows_[row].first;
        for (const Stretch& run : rows_[row].runs)
          std::fill_n(voxels + row * shape_[2] + run.begin, run.end - run.begin, numbers_[index++]);
      }
    });
  }

  [[nodiscard]] std::vector<Contact> contacts(const ComponentSet& other, const Reach& reach) const override {
    const auto& others = dynamic_cast<const CpuComponents&>(other);
    std::vector<std::vector<Contact>> lists(slabs_.size());
    for_each_slab([&](std::int64_t begin, std::int64_t end) {
      std::vector<Contact>& list = lists[begin / slab_rows_];
      // Most repeat a recent one, and are left out before the sort.
      std::array<Contact, 1024> recent{};
      for_each_near(begin, end, others, reach, [&](std::uint32_t own, std::uint32_t near) {
        const Contact contact{numbers_[own], others.numbers_[near]};
        if (std::exchange(recent[(contact.own * 37 + contact.other) % recent.size()], contact) != contact)
          list.push_back(contact);
      });
    });
    std::vector<Contact> all;
    for (const std::vector<Contact>& list : lists) all.insert(all.end(), list.begin(), list.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

 private:
  void for_each_slab(const std::function<void(std::int64_t begin, std::int64_t end)>& work) const {
    parallel_for(std::ssize(slabs_), num_threads(), [&](std::int64_t slab, int) {
      work(slab * slab_rows_, std::min((slab + 1) * slab_rows_, std::ssize(rows_)));
    });
  }

  void list_runs(std::int64_t begin, std::int64_t end, const Joining& joining) {
    const std::int64_t width = shape_[2];
    std::vector<Stretch>& runs = slabs_[begin / slab_rows_];
    std::vector<std::uint32_t> counts(end - begin);
    std::int64_t row = begin;
    RunFinder(pair_).for_each(begin * width, end * width, [&](const Run& run) {
      const std::uint32_t kind =
          kind_of(joining.role == Role::reference ? run.reference : run.prediction, joining.kinds);
      for (std::int64_t voxel = run.begin; kind != 0 && voxel < run.begin + run.length;) {
        if (voxel >= (row + 1) * width) row = voxel / width;
        const auto x = static_cast<std::int32_t>(voxel - row * width);
        if (counts[row - begin] == 0 || runs.back().end != x || runs.back().kind != kind) {
          runs.push_back({x, x, kind});
          ++counts[row - begin];
        }
        voxel = std::min(run.begin + run.length, (row + 1) * width);
        runs.back().end = static_cast<std::int32_t>(voxel - row * width);
      }
    });
    std::span<const Stretch> rest = runs;
    for (row = begin; row < end; ++row) {
      rows_[row].runs = rest.first(counts[row - begin]);
      rest = rest.subspan(counts[row - begin]);
    }
  }

  template <class Visit>
  void for_each_near(std::int64_t begin, std::int64_t end, const CpuComponents& other, const Reach& reach,
                     const Visit& visit) const {
    for (std::int64_t row = begin; row < end; ++row) {
      if (rows_[row].runs.empty()) continue;
      const std::int64_t own_z = row / shape_[1];
      const std::int64_t own_y = row % shape_[1];
      for (const RowReach& step : reach) {
        const std::int64_t z = own_z + step.z;
        const std::int64_t y = own_y + step.y;
        if (z >= 0 && z < shape_[0] && y >= 0 && y < shape_[1])
          for_each_contact(rows_[row], other.rows_[z * shape_[1] + y], step.x, visit);
      }
    }
  }

  Pair pair_;
  Point shape_;
  std::int64_t slab_rows_;
  std::vector<Row> rows_;
  std::vector<std::vector<Stretch>> slabs_;
  std::vector<std::uint32_t> numbers_;  ///< Of each run's component.
  std::int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<ComponentSet> connect(const Pair& pair, const Joining& joining) {
  return std::make_unique<CpuComponents>(pair, joining);
}

}  // namespace faltung::masks::cpu
