// A transform goes axis by axis: the first from the input to the output, and the others in place there. A
// real inverse does its real axis last, and the others in a spectrum of its own, which spares the input.

#include "ops/fft/solver.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "ops/fft/reduction.hpp"
#include "runtime/cpu/caches.hpp"
#include "transform/float/cpu/axis_transform.hpp"
#include "transform/float/cpu/sweep.hpp"

namespace faltung::fourier::cpu {
namespace {

using namespace floating;

using fourier::Kind;

struct Step {
  int axis;
  AxisPlan plan;
};

std::vector<Step> steps_of(const fourier::Problem& problem, const Device& device) {
  const std::vector<int> axes = axes_in_turn(problem);
  const Shape spectrum = problem.spectrum_shape();
  const Kind complex_kind = problem.is_inverse() ? Kind::inverse : Kind::forward;
  std::vector<Step> steps;
  for (const int axis : axes) {
    const LineProblem lines{.kind = axis == problem.axes.back() ? problem.kind : complex_kind,
                            .length = problem.shape[axis],
                            .lines = element_count(spectrum) / spectrum[axis],
                            .scale = axis == axes.back() ? problem.scale : 1};
    const bool are_columns = element_count(std::span(spectrum).subspan(axis + 1)) > 1;
    steps.push_back({axis, plan_axis(lines, are_columns, problem.real_type, device)});
  }
  return steps;
}

template <class T>
class BundledTransform final : public AxisTransform<T> {
 public:
  explicit BundledTransform(const AxisPlan& plan)
      : sweep_(plan.problem, false), panels_(sweep_.panel_size()), seconds_(plan.seconds) {}

  void run(const T* input, T* out, const Lines& lines) override {
    sweep_.run(input, out, lines, panels_, seconds_);
  }
  [[nodiscard]] std::int64_t bytes() const override { return sweep_.bytes() + panels_.bytes(); }

 private:
  Sweep<T> sweep_;
  WorkerMemory<T> panels_;
  double seconds_;
};

template <class T>
std::unique_ptr<AxisTransform<T>> make_transform(const AxisPlan& plan) {
  if (plan.method == AxisMethod::split) return make_split_transform<T>(plan);
  if (plan.method == AxisMethod::chirp) return make_chirp_transform<T>(plan);
  return std::make_unique<BundledTransform<T>>(plan);
}

template <class T>
class AxesExecutor final : public fourier::Executor {
 public:
  AxesExecutor(const fourier::Problem& problem, const Device& device) {
    for (const Step& step : steps_of(problem, device))
      steps_.emplace_back(step.axis, make_transform<T>(step.plan));
    if (problem.kind != Kind::real_inverse || steps_.size() == 1) return;
    spectrum_bytes_ = element_count(problem.spectrum_shape()) * std::int64_t{sizeof(std::complex<T>)};
    spectrum_memory_ = allocate_host(spectrum_bytes_);
    spectrum_.emplace(static_cast<std::complex<T>*>(spectrum_memory_.get()), problem.spectrum_shape());
  }

  void run(const ConstView& input, const View& out, Stream /*stream*/) override {
    const ConstView* from = &input;
    for (const auto& [axis, transform] : steps_) {
      const View& to = spectrum_ && axis != steps_.back().first ? *spectrum_ : out;
      transform->run(reinterpret_cast<const T*>(from->data()), reinterpret_cast<T*>(to.data()),
                     lines_along(axis, *from, to, sizeof(T)));
      from = &to;
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = spectrum_bytes_;
    for (const auto& [axis, transform] : steps_) bytes += transform->bytes();
    return bytes;
  }

 private:
  std::vector<std::pair<int, std::unique_ptr<AxisTransform<T>>>> steps_;
  std::int64_t spectrum_bytes_ = 0;
  std::shared_ptr<void> spectrum_memory_;
  std::optional<View> spectrum_;
};

std::vector<Recipe> recipes(const fourier::Problem& problem, const Device& device) {
  double seconds = 0;
  for (const auto& [axis, plan] : steps_of(problem, device)) {
    seconds += std::max(Schedule(plan.jobs, plan.seconds).elapsed_seconds(device.info.compute_units),
                        plan.traffic_seconds / saturating_threads);
  }
  return {{{}, seconds}};
}

std::unique_ptr<fourier::Executor> build(const fourier::Problem& problem, const Parameters& /*parameters*/,
                                         const Device& device) {
  if (problem.real_type == ElementType::float64)
    return std::make_unique<AxesExecutor<double>>(problem, device);
  return std::make_unique<AxesExecutor<float>>(problem, device);
}

}  // namespace
template <>
Solver solver<"native">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::fourier::cpu
