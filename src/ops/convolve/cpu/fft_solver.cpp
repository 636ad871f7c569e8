// The FFT method on the CPU: overlap-save. The extended input is cut into overlapping blocks, each block is
// convolved cyclically, and the outputs that did not wrap round are kept. The taps are real, so two blocks
// ride through one complex transform as its real and imaginary parts and never mix.

#include <vector>

#include "ops/convolve/cpu/block_choice.hpp"
#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/each_kernel.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/pair_convolver.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class FftExecutor final : public KernelExecutor {
 public:
  FftExecutor(const Orientation& orientation, Taps taps, const floating::BlockLayout& layout,
              const Device& device)
      : orientation_(orientation),
        plan_(orientation.problem(), orientation.turned(taps), layout, device),
        pairs_(orientation.problem(), layout.shape),
        item_seconds_(fft_seconds(orientation.problem(), layout, device)) {
    provide_for(schedule_for(orientation.problem().batch));
  }

  void run(const Operands& given) override {
    const Operands operands = orientation_.turned(given);
    if (operands.batch == 0) return;
    const Schedule schedule = schedule_for(operands.batch);
    provide_for(schedule);
    schedule.run([&](std::int64_t job, int worker) { convolvers_[worker].convolve(pair_at(job, operands)); });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = plan_.bytes();
    for (const PairConvolver<T>& convolver : convolvers_) bytes += convolver.bytes();
    return bytes;
  }

 private:
  [[nodiscard]] Pair pair_at(std::int64_t index, const Operands& operands) const {
    const Job job = job_at(index, operands, pairs_.size());
    return {item_of(operands, job.item), {pairs_.outputs(job.part, 0), pairs_.outputs(job.part, 1)}};
  }

  [[nodiscard]] Schedule schedule_for(std::int64_t items) const {
    return {items * pairs_.size(), static_cast<double>(items) * item_seconds_};
  }

  void provide_for(const Schedule& schedule) {
    while (std::ssize(convolvers_) < schedule.workers()) convolvers_.emplace_back(plan_);
  }

  Orientation orientation_;
  PairPlan<T> plan_;
  BlockPairs pairs_;
  double item_seconds_;
  std::vector<PairConvolver<T>> convolvers_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  return block_recipes(Orientation(problem).problem(), device);
}

std::unique_ptr<Executor> build(const Problem& stacked, const Parameters& parameters, const Device& device) {
  return for_each_kernel(
      stacked, [parameters, &device](const Problem& problem, Taps taps) -> std::unique_ptr<KernelExecutor> {
        const Orientation orientation(problem);
        const floating::BlockLayout layout = block_layout(orientation.problem(), parameters);
        if (problem.sum_type == ElementType::float64) {
          return std::make_unique<FftExecutor<double>>(orientation, taps, layout, device);
        }
        return std::make_unique<FftExecutor<float>>(orientation, taps, layout, device);
      });
}

}  // namespace
template <>
Solver solver<"fft">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::convolution::cpu
