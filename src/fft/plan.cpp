#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "convert/home.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "faltung/fft.hpp"
#include "fft/reduction.hpp"
#include "fft/search.hpp"
#include "fft/staging.hpp"
#include "plan/explanation.hpp"
#include "plan/view_checks.hpp"

namespace faltung {
namespace {

using fourier::Reduction;

DeviceChoice place(const Reduction& reduction, const Device& home, const FftOptions& options) {
  fourier::require_known_method(options.method);
  const auto seconds_on = [&](const Device& device) -> std::optional<double> {
    if (objection_to(options.method, reduction.problem, device)) return std::nullopt;
    return rank_candidates(make_search(reduction.problem, device, options.method)).front().seconds;
  };
  const std::int64_t bytes = element_count(reduction.kept_shape) * size_of(reduction.input_type) +
                             element_count(reduction.output_shape) * size_of(reduction.output_type);
  DeviceChoice choice =
      choose_device({"input", options.device, options.expected_runs, bytes, seconds_on}, home);
  if (const auto objection = objection_to(options.method, reduction.problem, *choice.device)) {
    fail(ErrorKind::unsupported, "method {} cannot serve on {}: {}", options.method, choice.device->info.id,
         *objection);
  }
  return choice;
}

std::string describe(const Reduction& reduction) {
  const fourier::Problem& problem = reduction.problem;
  std::vector<int> axes;
  Shape lengths;
  for (const int axis : problem.axes) {
    axes.push_back(reduction.order[axis]);
    lengths.push_back(problem.shape[axis]);
  }
  return fmt::format("{} {} to {} {}, {}{} transform of {} along {} {}", to_string(reduction.input_shape),
                     name_of(reduction.input_type), to_string(reduction.output_shape),
                     name_of(reduction.output_type), problem.is_real() ? "real " : "",
                     problem.is_inverse() ? "inverse" : "forward", to_string(lengths),
                     axes.size() == 1 ? "axis" : "axes", fmt::join(axes, ","));
}

}  // namespace

class FftPlan::Implementation {
 public:
  Implementation(const ConstView& input, const FftOptions& options)
      : reduction(fourier::reduce(input, options)),
        home(input, options.device),
        choice(place(reduction, home.device(), options)),
        device(*choice.device),
        keeps_views_(std::ranges::is_sorted(reduction.order) && reduction.kept_shape == input.shape()) {
    const bool is_empty = element_count(reduction.output_shape) == 0;
    const Search search = make_search(reduction.problem, device, options.method);
    ranking =
        options.effort == Effort::measure && !is_empty ? measure_candidates(search) : rank_candidates(search);
    if (is_empty) return;
    executor = with_staging(build(ranking.front(), reduction.problem, device), reduction, device);
    if (&device != &home.device()) executor = with_transfers(std::move(executor), reduction, device);
  }

  void run(const ConstView& input, const View& out, Stream stream) {
    require_planned_view("input", input, reduction.input_shape, reduction.input_type, home.device());
    require_planned_view("output", out, reduction.output_shape, reduction.output_type, home.device());
    require_distinct_elements(out);
    home.run(device, input, out, stream,
             [this, &input](const View& target, Stream ordered) { transform(input, target, ordered); });
  }

  void transform(const ConstView& input, const View& out, Stream stream) const {
    if (!executor) return;
    if (keeps_views_) return executor->run(input, out, stream);
    const ConstView kept(input.address(), input.type(), reduction.kept_shape,
                         transposed(input, reduction.order).strides());
    executor->run(kept, transposed(out, reduction.order), stream);
  }

  const Reduction reduction;
  Home home;
  const DeviceChoice choice;
  const Device& device;
  std::vector<Candidate> ranking;
  std::unique_ptr<fourier::Executor> executor;  ///< Null for an empty batch.

 private:
  bool keeps_views_;  ///< Making views takes the heap, which shows in a transform of a few microseconds.
};

FftPlan::FftPlan(const ConstView& input, const FftOptions& options)
    : implementation_(std::make_unique<Implementation>(input, options)) {}

FftPlan::FftPlan(FftPlan&&) noexcept = default;
FftPlan& FftPlan::operator=(FftPlan&&) noexcept = default;
FftPlan::~FftPlan() = default;

void FftPlan::run(const ConstView& input, const View& out, Stream stream) {
  implementation_->run(input, out, stream);
}

Array FftPlan::run(const ConstView& input, Stream stream) {
  Array out = implementation_->home.make_array(output_type(), output_shape());
  run(input, out, stream);
  return out;
}

const Shape& FftPlan::output_shape() const { return implementation_->reduction.output_shape; }

ElementType FftPlan::output_type() const { return implementation_->reduction.output_type; }

std::string FftPlan::method() const { return implementation_->ranking.front().method; }

std::string FftPlan::device() const { return implementation_->device.info.id; }

std::int64_t FftPlan::scratch_bytes() const {
  return implementation_->executor ? implementation_->executor->scratch_bytes() : 0;
}

std::string FftPlan::explain() const {
  return fmt::format("problem: {}\n{}", describe(implementation_->reduction),
                     explain_choice(implementation_->choice, implementation_->ranking));
}

std::string FftPlan::summary() const {
  return summarise(implementation_->ranking.front(), implementation_->device);
}

std::ostream& operator<<(std::ostream& stream, const FftPlan& plan) { return stream << plan.summary(); }

}  // namespace faltung
