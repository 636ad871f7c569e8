// The direct method on the CPU. Threads take tiles of outputs. A tile's samples are converted and extended
// into a buffer that stays in cache, or read where they lie if they need neither, and a register-blocked
// stencil runs over them.

#include <memory>
#include <vector>

#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/direct_worker.hpp"
#include "ops/convolve/cpu/each_kernel.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {
namespace {

/// Whether the items are the channels of one image, whose rows can be summed together.
bool interleaves(const Operand& operand, ElementType type, std::int64_t batch) {
  return operand.batch_stride == size_of(type) && operand.strides[x_axis] == batch * size_of(type);
}

template <class T>
class DirectExecutor final : public KernelExecutor {
 public:
  DirectExecutor(const Orientation& orientation, Taps taps, const Device& device)
      : orientation_(orientation),
        taps_(orientation.turned(taps)),
        sum_(std::make_shared<const DirectSum<T>>(orientation.problem(), taps_)),
        tiles_({{}, orientation.problem().output}, sum_->tile()),
        item_seconds_(direct_seconds(orientation.problem(), device)) {
    provide_for(schedule_for(orientation.problem().batch, 1));
  }

  void run(const Operands& given) override {
    Operands operands = orientation_.turned(given);
    if (operands.batch == 0) return;
    const std::int64_t channels = channels_of(operands);
    operands.batch /= channels;
    const Schedule schedule = schedule_for(operands.batch, channels);
    provide_for(schedule);
    schedule.run([&](std::int64_t index, int worker) {
      const Job job = job_at(index, operands, tiles_.size());
      Item item = item_of(operands, job.item);
      item.channels = channels;
      workers_[worker].sum(item, tiles_[job.part]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const DirectWorker<T>& worker : workers_) bytes += worker.bytes();
    return bytes;
  }

 private:
  [[nodiscard]] std::int64_t channels_of(const Operands& operands) const {
    const Problem& problem = orientation_.problem();
    bool interleaved = problem.batch <= most_channels &&
                       interleaves(operands.input, problem.input_type, operands.batch) &&
                       interleaves(operands.output, problem.output_type, operands.batch);
    const std::vector<ElementType>& types = problem.combination.other_types;
    for (std::size_t index = 0; index < types.size(); ++index)
      interleaved = interleaved && interleaves(operands.others.at(index), types[index], operands.batch);
    return interleaved ? operands.batch : 1;
  }

  [[nodiscard]] Schedule schedule_for(std::int64_t items, std::int64_t channels) const {
    return {items * tiles_.size(), static_cast<double>(items * channels) * item_seconds_};
  }

  /// Allocates again only if the number of threads has been raised.
  void provide_for(const Schedule& schedule) {
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(sum_, taps_);
  }

  Orientation orientation_;
  std::vector<double> taps_;
  std::shared_ptr<const DirectSum<T>> sum_;
  Tiling tiles_;
  double item_seconds_;
  std::vector<DirectWorker<T>> workers_;
};

std::vector<Recipe> recipes(const Problem& original, const Device& device) {
  const Problem problem = Orientation(original).problem();
  const Tiling tiles({{}, problem.output}, direct_tile(problem));
  return {{{}, elapsed_seconds(problem, device, tiles.size(), direct_seconds(problem, device))}};
}

std::unique_ptr<Executor> build(const Problem& stacked, const Parameters& /*parameters*/,
                                const Device& device) {
  return for_each_kernel(
      stacked, [&device](const Problem& problem, Taps taps) -> std::unique_ptr<KernelExecutor> {
        if (problem.sum_type == ElementType::float64) {
          return std::make_unique<DirectExecutor<double>>(Orientation(problem), taps, device);
        }
        return std::make_unique<DirectExecutor<float>>(Orientation(problem), taps, device);
      });
}

}  // namespace
template <>
Solver solver<"direct">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::convolution::cpu
