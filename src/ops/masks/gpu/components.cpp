// Only the first kernel reads every voxel, and only the last writes each. Between them a volume is half a
// byte for each voxel and 8 bytes for each run, as kernels/masks/parts/run_words.cl lays out. No kernel has a
// barrier.

#include "ops/masks/gpu/components.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "ops/masks/instances/component_set.hpp"
#include "ops/masks/known_answer.hpp"

namespace faltung::masks::gpu {
namespace {

constexpr std::int64_t word_bytes = 16;
constexpr std::int64_t run_bytes = 8;
constexpr std::int64_t chunk_words = 128;
constexpr std::int64_t paint_rounds = 8;

enum Entry { runs_entry, count_entry, join_entry, roots_entry, paint_entry, contacts_entry };

/// As in kernels/masks/component_roots.cl.
enum RootStep : std::int32_t { flatten, mark_roots, take_numbers };

/// Of the kernels that are launched twice.
enum Turn : std::int32_t { first_turn, second_turn };

struct Grid {
  std::uint32_t depth, height, width, row_words, words;
};

std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

Grid grid_of(const Point& shape) {
  const std::int64_t row_words = ceil_div(shape[2], 32);
  return {narrow(shape[0]), narrow(shape[1]), narrow(shape[2]), narrow(row_words),
          narrow(shape[0] * shape[1] * row_words)};
}

class GpuComponents final : public ComponentSet {
 public:
  GpuComponents(const Site& site, const Joining& joining)
      : launcher_(site.pair, as_accelerator(site.device), site.stream),
        programs_(component_programs(launcher_)),
        grid_(grid_of(volume_shape(site.pair.shape))),
        words_(launcher_.device.allocate(grid_.words * word_bytes)) {
    list_runs(joining);
    if (run_count_ == 0) return;
    join_runs(joining.reach);
    number_roots();
  }

  [[nodiscard]] std::int64_t count() const override { return count_; }

  [[nodiscard]] std::vector<std::uint32_t> kinds() const override {
    if (count_ == 0) return {0};
    std::vector<std::uint32_t> kinds = launcher_.downloaded<std::uint32_t>(kinds_.address, count_);
    kinds.insert(kinds.begin(), 0);
    return kinds;
  }

  void paint(const Address& numbers) const override {
    launch(paint_entry, ceil_div(launcher_.voxels, paint_rounds),
           {grid_, words_, runs_, ignored_number, numbers});
    wait();
  }

  [[nodiscard]] std::vector<Contact> contacts(const ComponentSet& other, const Reach& reach) const override {
    const auto& others = dynamic_cast<const GpuComponents&>(other);
    if (count_ == 0 || others.count_ == 0) return {};
    const Buffer rows = uploaded<RowReach>(reach);
    for (std::int64_t slots = power_of_two(ceil_log2(2 * (count_ + others.count_)));; slots *= 4) {
      require_few_enough_pairs(slots / 32);
      const std::int64_t bytes = (slots + 1) * std::int64_t{sizeof(Contact)};
      const Buffer table = launcher_.scratch(bytes);
      launcher_.clear(table, bytes);
      launch(contacts_entry, grid_.words,
             {grid_, words_, runs_, others.words_, others.runs_, rows, narrow(std::ssize(reach)), table,
              narrow(slots)});
      std::vector<Contact> found = launcher_.downloaded<Contact>(table.address, slots + 1);
      if (found.back() != Contact{}) continue;
      std::erase(found, Contact{});
      return found;
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<Kernel> kernel(Entry entry) const {
    return launcher_.device.make_kernel(programs_[entry]);
  }

  void launch(Entry entry, std::int64_t threads, std::initializer_list<Argument> arguments) const {
    kernel(entry)->launch(ceil_div(threads, launcher_.threads), arguments, launcher_.stream);
  }

  void wait() const { launcher_.device.synchronize(launcher_.stream); }

  /// An empty list becomes one entry of zeros.
  template <class T>
  [[nodiscard]] Buffer uploaded(std::span<const T> values) const {
    const T nothing{};
    return launcher_.uploaded(values.empty() ? std::span(&nothing, 1) : values);
  }

  /// Tells each word how many starts lie before it, and returns how many there are in all.
  [[nodiscard]] std::int64_t count_starts(const Buffer& words, std::int64_t count) const {
    const std::int64_t chunks = ceil_div(count, chunk_words);
    const Buffer sums = launcher_.scratch(4 * chunks);
    launch(count_entry, chunks, {first_turn, words, narrow(count), sums});
    std::vector<std::uint32_t> before = launcher_.downloaded<std::uint32_t>(sums.address, chunks);
    before.push_back(0);
    std::exclusive_scan(before.begin(), before.end(), before.begin(), 0U);
    launcher_.device.upload(before.data(), sums.address, 4 * chunks, launcher_.stream);
    wait();
    launch(count_entry, chunks, {second_turn, words, narrow(count), sums});
    wait();
    return before.back();
  }

  void list_runs(const Joining& joining) {
    const Buffer kinds = uploaded(joining.kinds);
    const auto finder = kernel(runs_entry);
    const auto find = [&](Turn turn, const Buffer& runs) {
      launcher_.launch(*finder, ceil_div(grid_.words, launcher_.threads), turn, joining.role, grid_, kinds,
                       narrow(std::ssize(joining.kinds)), words_, runs);
    };
    find(first_turn, words_);
    run_count_ = count_starts(words_, grid_.words);
    runs_ = launcher_.device.allocate(std::max<std::int64_t>(run_count_, 1) * run_bytes);
    find(second_turn, runs_);
    wait();
  }

  void join_runs(const Reach& reach) const {
    const Buffer rows = uploaded<RowReach>(reach);
    for (const Turn turn : {first_turn, second_turn}) {
      launch(join_entry, grid_.words, {turn, grid_, words_, runs_, rows, narrow(std::ssize(reach))});
      launch(roots_entry, run_count_, {flatten, runs_, narrow(run_count_), words_, rows});
    }
    wait();
  }

  void number_roots() {
    const std::int64_t words = ceil_div(run_count_, 32);
    const Buffer roots = launcher_.scratch(words * word_bytes);
    launch(roots_entry, words, {mark_roots, runs_, narrow(run_count_), roots, roots});
    count_ = count_starts(roots, words);
    kinds_ = launcher_.device.allocate(4 * count_);
    launch(roots_entry, run_count_, {take_numbers, runs_, narrow(run_count_), roots, kinds_});
    wait();
  }

  Launcher launcher_;
  std::vector<ProgramSource> programs_;
  Grid grid_;
  Buffer words_;
  Buffer runs_;
  Buffer kinds_;
  std::int64_t run_count_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

std::vector<ProgramSource> component_programs(const Launcher& launcher) {
  const auto program = [&](std::string entry, std::map<std::string, std::int64_t> integers = {}) {
    return ProgramSource{.entry = std::move(entry),
                         .threads = launcher.threads,
                         .resident_groups = Launcher::resident_groups,
                         .integers = std::move(integers)};
  };
  return {launcher.program("masks/component_runs"),
          program("masks/component_count", {{"CHUNK", chunk_words}}),
          program("masks/component_join"),
          program("masks/component_roots"),
          program("masks/component_paint", {{"ROUNDS", paint_rounds}}),
          program("masks/component_contacts")};
}

std::unique_ptr<ComponentSet> connect(const Site& site, const Joining& joining) {
  require_no_fault(component_family, site.device);
  return std::make_unique<GpuComponents>(site, joining);
}

}  // namespace faltung::masks::gpu
