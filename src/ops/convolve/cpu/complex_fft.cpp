// An easy block of complex samples takes one transform. Hard blocks go through the four real terms, two at a
// time, where each part has all the ways of real data.

#include "ops/convolve/cpu/complex_fft.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "ops/convolve/cpu/block_choice.hpp"
#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/complex_block.hpp"
#include "ops/convolve/cpu/pair_convolver.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/terms.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution::cpu {
namespace {

/// Each keeps its spectrum, while the terms of a larger stack may derive theirs as they go.
constexpr std::int64_t most_kernels = 64;

/// A bank's kernels share no transform here.
Problem as_blocks_see(const Problem& given) {
  Problem problem = paired(given);
  problem.bank = 1;
  return problem;
}

template <class T>
class ComplexExecutor final : public Executor {
 public:
  ComplexExecutor(const Problem& problem, const Parameters& parameters, const Device& device)
      : parts_(problem.parts),
        device_(device),
        plan_(as_blocks_see(problem), block_layout(paired(problem), parameters), device),
        pairs_(plan_.problem, plan_.layout().shape),
        // Without taps it finds no block sound, so each has its signs checked.
        judge_(plan_.problem, {}),
        item_seconds_(fft_seconds(plan_.problem, plan_.layout(), device)) {
    while (std::ssize(kernels_) < plan_.problem.kernels) kernels_.emplace_back(plan_.layout().elements());
    workers_.emplace_back(plan_, judge_);
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override {
    for (std::int64_t index = 0; Kernel & kernel : kernels_) {
      const Taps halves = taps[index++];
      const Taps negated = halves.subspan(halves.size() / 2);
      kernel.filter.reset();
      kernel.taps.assign(halves.begin(), negated.begin());
      for (const double sign : {-1, 1}) {
        for (const double tap : negated) kernel.taps.push_back(sign * tap);
      }
      kernel.rounded.assign(kernel.taps.begin(), kernel.taps.end());
    }
    ++serial_;
    derive_spectra();
  }

  void run(const Operands& given, Stream /*stream*/) override {
    const Operands operands = paired(given, parts_);
    if (operands.batch == 0) return;
    derive_spectra();  // In case that was interrupted.
    const Schedule schedule(operands.batch * pairs_.size(),
                            static_cast<double>(operands.batch) * item_seconds_);
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(plan_, judge_);
    schedule.run([&](std::int64_t index, int thread) {
      convolve(operands, job_at(index, operands, pairs_.size()), workers_[thread]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = plan_.bytes() + first_terms_.bytes + (real_plan_ ? real_plan_->bytes() : 0);
    for (const Kernel& kernel : kernels_) {
      bytes += kernel.spectrum.bytes();
      for (const KernelSlot<T>& slot : kernel.slots) bytes += slot.bytes();
    }
    for (const Worker& worker : workers_)
      bytes += worker.easy.bytes() + (worker.hard ? worker.hard->bytes() : 0);
    return bytes;
  }

 private:
  struct Kernel {
    explicit Kernel(std::int64_t elements) : spectrum(elements) {}

    /// The real parts, the imaginary ones, and those negated.
    [[nodiscard]] Taps third(std::size_t index) const {
      return Taps(taps).subspan(index * taps.size() / 3, taps.size() / 3);
    }

    std::vector<double> taps;
    std::vector<T> rounded;
    Scratch<T> spectrum;
    std::optional<BlockFilter<T>> filter;
    std::deque<KernelSlot<T>> slots;  ///< For each third, once a hard block needs them.
  };

  struct Worker {
    Worker(const PairPlan<T>& plan, const Judge& judge) : easy(plan, judge) {}

    ComplexBlock<T> easy;
    std::optional<PairConvolver<T>> hard;
  };

  void derive_spectra() {
    for (Kernel& kernel : kernels_) {
      if (kernel.filter) continue;
      kernel.filter.emplace(plan_.problem, Taps(kernel.taps).first(2 * kernel.third(0).size()),
                            plan_.transform, kernel.spectrum);
    }
  }

  void convolve(const Operands& operands, const Job& job, Worker& worker) {
    std::array items{item_of(operands, job.item), item_of(operands, job.item)};
    items[1].input.data += size_of(plan_.problem.input_type);
    items[1].output.data += sizeof(T);
    Kernel& kernel = kernels_[job.kernel];
    std::array<Box, 2> hard;
    int count = 0;
    for (const int block : {0, 1}) {
      const Box outputs = pairs_.outputs(job.part, block);
      if (volume(outputs.extent) > 0 &&
          !worker.easy.convolve(items, outputs, {*kernel.filter, kernel.third(0), kernel.third(1)}))
        hard.at(count++) = outputs;
    }
    if (count == 0) return;

    // Every term is stored added to something, which for the first of a part is zero.
    T zero = 0;
    for (const Term& term : terms) {
      const PairKernel<T>& real = real_kernel(job.kernel, term);
      const Triple& extents = plan_.problem.output;
      const Grid first = dense_grid(static_cast<T*>(first_terms_.address.base) + job.item * volume(extents),
                                    extents[y_axis], extents[x_axis]);
      const Item item{.input = items[term.input].input,
                      .output = term.output ? items[*term.output].output : first,
                      .others = {term.output ? first : Grid{reinterpret_cast<std::byte*>(&zero)}}};
      if (!worker.hard) worker.hard.emplace(*real_plan_);
      worker.hard->convolve({item, hard}, real, false);
    }
  }

  /// The first thread that meets a hard block derives it.
  const PairKernel<T>& real_kernel(std::int64_t index, const Term& term) {
    Kernel& kernel = kernels_[index];
    const std::scoped_lock lock(mutex_);
    if (!real_plan_) {
      first_terms_ =
          allocate_on(device_, plan_.problem.batch * volume(plan_.problem.output) * std::int64_t{sizeof(T)});
      real_plan_.emplace(problem_of(terms.back(), plan_.problem), plan_.layout(), device_);
    }
    while (kernel.slots.size() < 3) kernel.slots.emplace_back(*real_plan_);
    const std::int64_t third = term.taps == 0 ? 0 : term.sign < 0 ? 1 : 2;
    const Taps taps = kernel.third(third);
    return kernel.slots[third].take({.taps = taps,
                                     .rounded = &kernel.rounded[third * taps.size()],
                                     .fill = {},
                                     .serial = 3 * (serial_ * most_kernels + index) + third});
  }

  Parts parts_;
  const Device& device_;
  PairPlan<T> plan_;
  BlockPairs pairs_;
  Judge judge_;
  double item_seconds_;
  std::int64_t serial_ = 0;
  std::mutex mutex_;  ///< Guards the next two, and the slots.
  std::optional<PairPlan<T>> real_plan_;
  Buffer first_terms_;
  std::deque<Kernel> kernels_;
  std::deque<Worker> workers_;
};

}  // namespace

bool pairs_parts(const Problem& given) {
  const Problem problem = as_blocks_see(given);
  if (!is_pair(problem) || problem.fill != 0 || problem.combination.rule != Rule::plain) return false;
  return problem.kernel[x_axis] > 1 && problem.kernels <= most_kernels &&
         Orientation(problem).order() == std::array<std::size_t, 3>{z_axis, y_axis, x_axis};
}

std::vector<Recipe> complex_fft_recipes(const Problem& problem, const Device& device) {
  return block_recipes(as_blocks_see(problem), device);
}

std::unique_ptr<Executor> build_complex_fft(const Problem& problem, const Parameters& parameters,
                                            const Device& device) {
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<ComplexExecutor<double>>(problem, parameters, device);
  return std::make_unique<ComplexExecutor<float>>(problem, parameters, device);
}

}  // namespace faltung::convolution::cpu
