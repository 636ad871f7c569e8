#include "ops/convolve/cpu/one_pass.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "ops/convolve/cpu/byte_sums.hpp"
#include "ops/convolve/cpu/channels.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/separable_tile.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

Tiling tiles_of(const Problem& problem) { return {{{}, problem.output}, separable_tile(problem)}; }

double item_seconds(const Problem& problem, const Device& device) {
  return separable_seconds(problem, separable_tile(problem), separable_samples(problem), device);
}

template <class T>
class OnePassExecutor final : public Executor {
 public:
  OnePassExecutor(const Problem& problem, const Device& device)
      : whole_(problem),
        orientation_(problem),
        tiles_(tiles_of(orientation_.problem())),
        item_seconds_(item_seconds(orientation_.problem(), device)),
        kernels_(problem.kernels) {
    provide_for(schedule_for(orientation_.problem().batch, 1));
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override {
    const auto [z, y, x] = orientation_.order();
    for (std::int64_t kernel = 0; kernel < whole_.kernels; ++kernel) {
      const Factors& factors = taps.factors(kernel);
      kernels_[kernel] = Lines<T>(whole_, {factors[z], factors[y], factors[x]});
    }
  }

  void run(const Operands& given, Stream /*stream*/) override {
    if (given.batch == 0) return;
    // With no lanes to mix them in, channels that have their own kernels stay apart.
    const Channels channels = channels_of(orientation_.problem(), orientation_.turned(given), 0);
    const Schedule schedule = schedule_for(channels.images.batch, channels.count);
    provide_for(schedule);
    schedule.run([&](std::int64_t index, int worker) {
      const Job job = job_at(index, channels.images, tiles_.size());
      Item item = item_of(channels.images, job.item);
      item.channels = channels.count;
      workers_[worker].sum(item, kernels_[job.kernel], tiles_[job.part]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const SeparableTile<T>& worker : workers_) bytes += worker.bytes();
    return bytes;
  }

 private:
  [[nodiscard]] Schedule schedule_for(std::int64_t items, std::int64_t channels) const {
    return {items * tiles_.size(), static_cast<double>(items * channels) * item_seconds_};
  }

  void provide_for(const Schedule& schedule) {
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(orientation_.problem());
  }

  Problem whole_;
  Orientation orientation_;
  Tiling tiles_;
  double item_seconds_;
  std::vector<Lines<T>> kernels_;
  std::deque<SeparableTile<T>> workers_;
};

}  // namespace

bool suits_one_pass(const Problem& original, const Device& device) {
  constexpr std::int64_t longest_line = 4096;
  constexpr std::int64_t most_ring_bytes = 32 << 20;
  if (device.memory != Memory::host || original.interpolate || original.reading != Reading::samples ||
      std::ranges::max(original.kernel) > longest_line)
    return false;
  const Problem problem = Orientation(original).problem();
  Triple ring = separable_samples(problem);
  const Axis first = problem.kernel[z_axis] > 1 ? z_axis : y_axis;
  ring[first] = std::min(ring[first], problem.kernel[first]);
  // Each thread has a ring, and under a huge kernel those would outgrow the scratch images that they save.
  if (original.is_only_factors && 4 * volume(ring) > problem.batch * volume(problem.output)) return false;
  return volume(ring) * room_for_channels(problem) * size_of(problem.sum_type) <= most_ring_bytes;
}

double one_pass_seconds(const Problem& original, const Device& device) {
  const Problem problem = Orientation(original).problem();
  return elapsed_seconds(problem, device, tiles_of(problem).size(), item_seconds(problem, device));
}

std::unique_ptr<Executor> build_one_pass(const Problem& problem, const Device& device) {
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<OnePassExecutor<double>>(problem, device);
  return with_byte_sums(problem, std::make_unique<OnePassExecutor<float>>(problem, device));
}

}  // namespace faltung::convolution::cpu
