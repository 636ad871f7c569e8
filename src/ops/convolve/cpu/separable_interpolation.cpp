#include "ops/convolve/cpu/separable_interpolation.hpp"

#include <vector>

#include "ops/convolve/cpu/kernel_stack.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tile_interpolator.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class SeparableInterpolation final : public Executor {
 public:
  explicit SeparableInterpolation(const Problem& problem)
      : orientation_(problem),
        kernels_(orientation_),
        tile_(interpolation_tile(orientation_.problem())),
        tiles_({{}, orientation_.problem().output}, tile_) {
    provide_for(1);
    provide_for(schedule_for(orientation_.problem().batch).workers());
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override { kernels_.assign(taps); }

  void run(const Operands& given, Stream /*stream*/) override {
    const Operands operands = orientation_.turned(given);
    if (operands.batch == 0) return;
    const Schedule schedule = schedule_for(operands.batch);
    provide_for(schedule.workers());
    schedule.run([&](std::int64_t index, int worker) {
      const Job job = job_at(index, operands, tiles_.size());
      interpolators_[worker].interpolate(item_of(operands, job.item), kernels_[job.kernel], tiles_[job.part]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const TileInterpolator<T>& interpolator : interpolators_) bytes += interpolator.bytes();
    return bytes;
  }

 private:
  [[nodiscard]] Schedule schedule_for(std::int64_t items) const {
    const auto outputs = static_cast<double>(items * volume(orientation_.problem().output));
    return {items * tiles_.size(), outputs * interpolators_.front().output_seconds()};
  }

  void provide_for(int workers) {
    while (std::ssize(interpolators_) < workers)
      interpolators_.emplace_back(orientation_.problem(), true, tile_);
  }

  Orientation orientation_;
  KernelStack<T> kernels_;
  Triple tile_;
  Tiling tiles_;
  std::vector<TileInterpolator<T>> interpolators_;
};

}  // namespace

std::unique_ptr<Executor> build_separable_interpolation(const Problem& problem) {
  if (problem.sum_type == ElementType::float64)
    return std::make_unique<SeparableInterpolation<double>>(problem);
  return std::make_unique<SeparableInterpolation<float>>(problem);
}

}  // namespace faltung::convolution::cpu
