// An easy block of complex samples takes one transform. Hard blocks go to the real problem, two at a time,
// where each part has all the ways of real data.

#include "ops/convolve/cpu/complex_fft.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>

#include "ops/convolve/cpu/block_choice.hpp"
#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/complex_block.hpp"
#include "ops/convolve/cpu/pair_convolver.hpp"
#include "ops/convolve/cpu/schedule.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class ComplexExecutor final : public Executor {
 public:
  ComplexExecutor(const Problem& problem, const Parameters& parameters, const Device& device)
      : problem_(problem),
        device_(device),
        plan_(paired(problem), block_layout(paired(problem), parameters), device),
        pairs_(plan_.problem, plan_.layout().shape),
        // Without taps it finds no block sound, so each has its signs checked.
        judge_(plan_.problem, {}),
        item_seconds_(fft_seconds(plan_.problem, plan_.layout(), device)),
        spectrum_(plan_.layout().elements()) {
    workers_.emplace_back(problem_, plan_, judge_);
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override {
    filter_.reset();
    for (const int part : {0, 1}) {
      planes_[part].assign(taps[part].begin(), taps[part].end());
      rounded_[part].resize(planes_[part].size());
      std::ranges::transform(planes_[part], rounded_[part].begin(),
                             [](double tap) { return static_cast<T>(tap); });
    }
    serial_ += 2;
    derive_spectrum();
  }

  void run(const Operands& operands, Stream /*stream*/) override {
    const std::int64_t images = operands.batch / 2;
    if (images == 0) return;
    if (!filter_) derive_spectrum();  // It was interrupted.
    const Schedule schedule(images * pairs_.size(), static_cast<double>(images) * item_seconds_);
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(problem_, plan_, judge_);
    schedule.run([&](std::int64_t index, int thread) {
      const std::int64_t image = index / pairs_.size();
      convolve({item_of(operands, 2 * image), item_of(operands, 2 * image + 1)}, index % pairs_.size(),
               workers_[thread]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = plan_.bytes() + spectrum_.bytes() + (real_plan_ ? real_plan_->bytes() : 0);
    for (const KernelSlot<T>& slot : slots_) bytes += slot.bytes();
    for (const Worker& worker : workers_)
      bytes += worker.easy.bytes() + (worker.hard ? worker.hard->bytes() : 0);
    return bytes;
  }

 private:
  struct Worker {
    Worker(const Problem& problem, const PairPlan<T>& plan, const Judge& judge)
        : easy(problem, plan, judge) {}

    ComplexBlock<T> easy;
    std::optional<PairConvolver<T>> hard;
  };

  /// The real part of the result has the planes (re, -im).
  void derive_spectrum() {
    std::vector<double> parts = planes_[0];
    const auto imaginary = parts.begin() + volume(plan_.problem.kernel);
    std::transform(imaginary, parts.end(), imaginary, std::negate{});
    filter_.emplace(plan_.problem, parts, plan_.transform, spectrum_);
  }

  void convolve(const std::array<Item, 2>& items, std::int64_t pair, Worker& worker) {
    std::array<Box, 2> hard;
    int count = 0;
    for (const int block : {0, 1}) {
      const Box outputs = pairs_.outputs(pair, block);
      if (volume(outputs.extent) > 0 &&
          !worker.easy.convolve(items, outputs, {*filter_, {planes_[0], planes_[1]}}))
        hard.at(count++) = outputs;
    }
    for (int part = 0; part < 2 && count > 0; ++part) {
      const PairKernel<T>& kernel = real_kernel(part);
      if (!worker.hard) worker.hard.emplace(*real_plan_);
      worker.hard->convolve({items[part], hard}, kernel, part == 1);
    }
  }

  /// The first thread that meets a hard block derives it.
  const PairKernel<T>& real_kernel(int part) {
    const std::scoped_lock lock(mutex_);
    if (!real_plan_) {
      const auto& [depth, height, width] = plan_.layout().shape;
      real_plan_.emplace(problem_, floating::BlockLayout({2 * depth, height, width}, true, problem_.sum_type),
                         device_);
    }
    while (slots_.size() < 2) slots_.emplace_back(*real_plan_);
    return slots_[part].take(
        {.taps = planes_[part], .rounded = rounded_[part].data(), .fill = {}, .serial = serial_ + part});
  }

  Problem problem_;
  const Device& device_;
  PairPlan<T> plan_;
  BlockPairs pairs_;
  Judge judge_;
  double item_seconds_;
  Scratch<T> spectrum_;
  std::optional<BlockFilter<T>> filter_;
  std::array<std::vector<double>, 2> planes_;
  std::array<std::vector<T>, 2> rounded_;
  std::int64_t serial_ = 0;
  std::mutex mutex_;  ///< Guards the next two.
  std::optional<PairPlan<T>> real_plan_;
  std::deque<KernelSlot<T>> slots_;
  std::deque<Worker> workers_;
};

}  // namespace

bool pairs_parts(const Problem& problem) {
  if (problem.parts != Parts::as_planes || problem.interpolate || problem.combination.rule != Rule::plain)
    return false;
  // The planes must stay along z.
  return problem.kernel[x_axis] > 1 &&
         Orientation(paired(problem)).order() == std::array<std::size_t, 3>{z_axis, y_axis, x_axis};
}

std::unique_ptr<Executor> build_complex_fft(const Problem& problem, const Parameters& parameters,
                                            const Device& device) {
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<ComplexExecutor<double>>(problem, parameters, device);
  return std::make_unique<ComplexExecutor<float>>(problem, parameters, device);
}

}  // namespace faltung::convolution::cpu
