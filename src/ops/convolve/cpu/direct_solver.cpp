// The direct method on the CPU. Threads take tiles of outputs. A tile's samples are converted and extended
// into a buffer that stays in cache, or read where they lie if they need neither, and a register-blocked
// stencil runs over them.

#include <memory>
#include <vector>

#include "ops/convolve/cpu/byte_sums.hpp"
#include "ops/convolve/cpu/channels.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/direct_worker.hpp"
#include "ops/convolve/cpu/kernel_stack.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class DirectExecutor final : public Executor {
 public:
  DirectExecutor(const Problem& problem, const Device& device)
      : orientation_(problem),
        kernels_(orientation_),
        sum_(orientation_.problem()),
        tiles_({{}, orientation_.problem().output}, sum_.tile()),
        item_seconds_(direct_seconds(orientation_.problem(), device)) {
    provide_for(schedule_for(orientation_.problem().batch, 1));
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override { kernels_.assign(taps); }

  void run(const Operands& given, Stream /*stream*/) override {
    if (given.batch == 0) return;
    const Channels channels = channels_of(orientation_.problem(), orientation_.turned(given), sum_.lanes());
    const Schedule schedule = schedule_for(channels.images.batch, channels.count);
    provide_for(schedule);
    if (channels.have_own_kernels) weave(given.stack);
    for (Worker& worker : workers_) worker.source.forget();
    schedule.run([&](std::int64_t index, int worker) {
      sum(job_at(index, channels.images, tiles_.size()), channels, workers_[worker]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const Worker& worker : workers_) bytes += worker.direct.bytes();
    return bytes;
  }

 private:
  struct Worker {
    DirectWorker<T> direct;
    LastSource source = {};
  };

  void sum(const Job& job, const Channels& channels, Worker& worker) const {
    const OrientedKernel<T> kernel = kernels_[job.kernel];
    Item item = item_of(channels.images, job.item);
    item.channels = channels.count;
    item.fill = kernel.fill;
    if (channels.have_own_kernels)
      return worker.direct.sum(item, channel_kernels_, {woven_taps_.data(), true}, tiles_[job.part]);
    // A fill value is part of the samples.
    const bool is_loaded = !kernel.fill && worker.source.serves(job);
    worker.direct.sum(item, {&kernel, 1}, {kernel.rounded}, tiles_[job.part], is_loaded);
  }

  void weave(const StackOrder& stack) {
    const std::int64_t taps = volume(orientation_.problem().kernel);
    const std::int64_t size = vectors_of_woven_tap * sum_.lanes();
    woven_taps_.resize(taps * size);
    channel_kernels_.clear();
    for (std::int64_t channel = 0; channel < stack.count; ++channel) {
      const T* const own =
          channel_kernels_.emplace_back(kernels_[stack.first + channel * stack.step]).rounded;
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        for (std::int64_t lane = channel; lane < size; lane += stack.count)
          woven_taps_[tap * size + lane] = own[tap];
      }
    }
  }

  [[nodiscard]] Schedule schedule_for(std::int64_t items, std::int64_t channels) const {
    return {items * tiles_.size(), static_cast<double>(items * channels) * item_seconds_};
  }

  /// Allocates again only if the number of threads has been raised.
  void provide_for(const Schedule& schedule) {
    while (std::ssize(workers_) < schedule.workers()) workers_.push_back({DirectWorker<T>(sum_)});
  }

  Orientation orientation_;
  KernelStack<T> kernels_;
  DirectSum<T> sum_;
  Tiling tiles_;
  double item_seconds_;
  std::vector<Worker> workers_;
  // For a run whose channels have their own kernels.
  std::vector<OrientedKernel<T>> channel_kernels_;
  std::vector<T> woven_taps_;
};

std::vector<Recipe> recipes(const Problem& original, const Device& device) {
  const Problem problem = Orientation(original).problem();
  const Tiling tiles({{}, problem.output}, direct_tile(problem));
  return {{{}, elapsed_seconds(problem, device, tiles.size(), direct_seconds(problem, device))}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& device) {
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<DirectExecutor<double>>(problem, device);
  return with_byte_sums(problem, std::make_unique<DirectExecutor<float>>(problem, device));
}

}  // namespace
template <>
Solver solver<"direct">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::convolution::cpu
