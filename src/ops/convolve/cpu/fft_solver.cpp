// The FFT method on the CPU: overlap-save. The extended input is cut into overlapping blocks, each block is
// convolved cyclically, and the outputs that did not wrap round are kept. The taps are real, so two blocks
// ride through one complex transform as its real and imaginary parts and never mix.

#include <deque>
#include <memory>
#include <vector>

#include "ops/convolve/cpu/block_choice.hpp"
#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/complex_fft.hpp"
#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/kernel_stack.hpp"
#include "ops/convolve/cpu/pair_convolver.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class FftExecutor final : public Executor {
 public:
  FftExecutor(const Problem& problem, const Parameters& parameters, const Device& device)
      : orientation_(problem),
        kernels_(orientation_),
        plan_(orientation_.problem(), block_layout(orientation_.problem(), parameters), device),
        pairs_(plan_.problem, plan_.layout().shape),
        item_seconds_(fft_seconds(plan_.problem, plan_.layout(), device)),
        spectrum_seconds_(spectrum_seconds(plan_.problem, plan_.layout(), device)),
        keeps_spectra_(keeps_spectra(plan_.problem, plan_.layout())) {
    while (keeps_spectra_ && std::ssize(slots_) < problem.kernels) slots_.emplace_back(plan_);
    provide_for(schedule_for(plan_.problem.batch));
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override {
    kernels_.assign(taps);
    are_spectra_due_ = keeps_spectra_;
    derive_spectra();
  }

  void run(const Operands& given, Stream /*stream*/) override {
    const Operands operands = orientation_.turned(given);
    if (operands.batch == 0) return;
    derive_spectra();  // In case that was interrupted.
    const Schedule schedule = schedule_for(operands.batch);
    provide_for(schedule);
    for (Worker& worker : workers_) worker.source.forget();
    schedule.run([&](std::int64_t index, int thread) {
      const Job job = job_at(index, operands, pairs_.size());
      const Pair pair{item_of(operands, job.item),
                      {pairs_.outputs(job.part, 0), pairs_.outputs(job.part, 1)}};
      const PairKernel<T>& kernel = slots_[keeps_spectra_ ? job.kernel : thread].take(kernels_[job.kernel]);
      Worker& worker = workers_[thread];
      worker.convolver.convolve(pair, kernel, worker.source.serves(job));
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = plan_.bytes();
    for (const KernelSlot<T>& slot : slots_) bytes += slot.bytes();
    for (const Worker& worker : workers_) bytes += worker.convolver.bytes();
    return bytes;
  }

 private:
  struct Worker {
    explicit Worker(const PairPlan<T>& plan) : convolver(plan) {}

    PairConvolver<T> convolver;
    LastSource source;
  };

  void derive_spectra() {
    if (!are_spectra_due_) return;
    const std::int64_t count = std::ssize(slots_);
    Schedule(count, static_cast<double>(count) * spectrum_seconds_)
        .run([&](std::int64_t kernel, int /*thread*/) { slots_[kernel].take(kernels_[kernel]); });
    are_spectra_due_ = false;
  }

  [[nodiscard]] Schedule schedule_for(std::int64_t items) const {
    return {items * pairs_.size(), static_cast<double>(items) * item_seconds_};
  }

  void provide_for(const Schedule& schedule) {
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(plan_);
    while (!keeps_spectra_ && slots_.size() < workers_.size()) slots_.emplace_back(plan_);
  }

  Orientation orientation_;
  KernelStack<T> kernels_;
  PairPlan<T> plan_;
  BlockPairs pairs_;
  double item_seconds_;
  double spectrum_seconds_;
  bool keeps_spectra_;
  bool are_spectra_due_ = false;
  std::deque<KernelSlot<T>> slots_;  ///< One for each kernel if spectra are kept, or else for each thread.
  std::deque<Worker> workers_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  if (pairs_parts(problem)) return complex_fft_recipes(problem, device);
  return block_recipes(Orientation(problem).problem(), device);
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  if (pairs_parts(problem)) return build_complex_fft(problem, parameters, device);
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<FftExecutor<double>>(problem, parameters, device);
  return std::make_unique<FftExecutor<float>>(problem, parameters, device);
}

}  // namespace
template <>
Solver solver<"fft">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::convolution::cpu
