#include "ops/convolve/cpu/separable_interpolation.hpp"

#include <vector>

#include "ops/convolve/cpu/each_kernel.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tile_interpolator.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class SeparableInterpolation final : public KernelExecutor {
 public:
  SeparableInterpolation(const Orientation& orientation, Taps taps)
      : orientation_(orientation),
        taps_(orientation.turned(taps)),
        factors_(factorise(orientation.problem(), taps_)),
        tile_(interpolation_tile(orientation.problem())),
        tiles_({{}, orientation.problem().output}, tile_) {
    provide_for(1);
    provide_for(schedule_for(orientation.problem().batch).workers());
  }

  void run(const Operands& given) override {
    const Operands operands = orientation_.turned(given);
    if (operands.batch == 0) return;
    const Schedule schedule = schedule_for(operands.batch);
    provide_for(schedule.workers());
    schedule.run([&](std::int64_t index, int worker) {
      const Job job = job_at(index, operands, tiles_.size());
      interpolators_[worker].interpolate(item_of(operands, job.item), tiles_[job.part]);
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
      interpolators_.emplace_back(orientation_.problem(), taps_, factors_, tile_);
  }

  Orientation orientation_;
  std::vector<double> taps_;
  std::optional<Factors> factors_;
  Triple tile_;
  Tiling tiles_;
  std::vector<TileInterpolator<T>> interpolators_;
};

}  // namespace

std::unique_ptr<Executor> build_separable_interpolation(const Problem& stacked) {
  return for_each_kernel(stacked, [](const Problem& problem, Taps taps) -> std::unique_ptr<KernelExecutor> {
    if (problem.sum_type == ElementType::float64) {
      return std::make_unique<SeparableInterpolation<double>>(Orientation(problem), taps);
    }
    return std::make_unique<SeparableInterpolation<float>>(Orientation(problem), taps);
  });
}

}  // namespace faltung::convolution::cpu
