#include "program/convolve_sweep.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>

#include "core/layout.hpp"
#include "faltung/error.hpp"
#include "ops/convolve/default_axes.hpp"
#include "program/data.hpp"
#include "program/taps.hpp"
#include "program/tasks.hpp"

namespace faltung::bench {
namespace {

constexpr double drop_above_ms = 1000;

class SweepRun {
 public:
  SweepRun(const Sweep& sweep, const ConstView& image)
      : sweep_(sweep),
        home_(sweep.from_host ? "cpu" : sweep.device.id),
        image_(copy_to(image, home_)),
        poison_(poisoned(sweep.type, sweep.size, home_)),
        out_(sweep.type, sweep.size, home_),
        checks_(sweep.kernels.size()) {
    for (const Shape& kernel : sweep.kernels) {
      for (const std::string& method : sweep.methods) cells_.push_back({.kernel = kernel, .method = method});
    }
    if (image.type() == ElementType::float32) {
      prepare(image);
    } else {
      prepare(converted(image, ElementType::float32));
    }
  }

  void report(const SweepObserver& observer) {
    observer.on_copy(time_copy());
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      Cell& cell = cells_[index];
      if (cell.status == Status::ok && is_too_slow(cell)) {
        cell.status = Status::dropped;
        cell.note = "a smaller kernel took over a second";
      }
      if (cell.status == Status::ok) {
        recording_failure(cell, [&] { time_cell(cell, checks_[index / sweep_.methods.size()].value()); });
      }
      observer.on_cell(cell);
    }
  }

 private:
  /// From the host, the copy goes to the device and back.
  [[nodiscard]] double time_copy() const {
    const std::string& device = sweep_.device.id;
    // The longer budget also lets an idle GPU raise its clocks.
    const double budget_ms = 3 * sweep_.budget_ms;
    if (home_ == device) return copy_ms(image_, out_, device, budget_ms);
    const Array staged(sweep_.type, sweep_.size, device);
    const Work round_trip = [&] {
      copy(image_, staged);
      copy(staged, out_);
    };
    return time_work(round_trip, device, budget_ms).run_ms;
  }

  /// Compiles every program and takes the exact sums, all at once and before any timing. The plans are not
  /// kept, since the scratch of all of them may not fit.
  void prepare(const ConstView& float_image) {
    std::vector<Work> tasks;
    tasks.reserve(cells_.size() + checks_.size());
    for (Cell& cell : cells_) tasks.emplace_back([this, &cell] { plan_first(cell); });
    for (std::size_t index = 0; index < checks_.size(); ++index) {
      tasks.emplace_back([&, index] {
        checks_[index].emplace(float_image, random_kernel(sweep_.kernels[index]), sweep_.boundary);
      });
    }
    // Large kernels take longest, and come last.
    std::reverse(tasks.begin(), tasks.end());
    on_every_core(std::ssize(tasks), [&](std::int64_t task) { tasks[task](); });
  }

  void plan_first(Cell& cell) const {
    recording_failure(cell, [&] {
      try {
        cell.plan_ms = elapsed_ms([&] { (void)plan_for(cell, Effort::estimate); });
      } catch (const Error& error) {
        // The plan may yet fit when it has the device to itself.
        if (error.kind() != ErrorKind::out_of_memory) throw;
        cell.plan_ms = NAN;
      }
    });
  }

  void time_cell(Cell& cell, const SpotCheck& check) const {
    ConvolutionPlan plan = plan_for(cell, sweep_.effort);
    copy(poison_, out_);
    cell.timing = time_work([&] { plan.run(image_, out_); }, sweep_.device.id, sweep_.budget_ms);
    const auto verdict = check.judge(out_);
    cell.status = verdict.passed ? Status::ok : Status::wrong;
    cell.relative_error = verdict.relative_error;
    cell.chosen_method = plan.method();
    cell.scratch_bytes = plan.scratch_bytes();
    cell.note = (std::ostringstream() << plan).str();
  }

  [[nodiscard]] ConvolutionPlan plan_for(const Cell& cell, Effort effort) const {
    return {image_, random_kernel(cell.kernel),
            ConvolutionOptions{.boundary = sweep_.boundary,
                               .axes = convolution::last_axes(sweep_.size.size(), cell.kernel.size()),
                               .dtype = sweep_.type,
                               .method = cell.method,
                               .device = sweep_.device.id,
                               .effort = effort}};
  }

  [[nodiscard]] bool is_too_slow(const Cell& cell) const {
    return std::ranges::any_of(cells_, [&](const Cell& other) {
      return other.method == cell.method && other.timing.run_ms > drop_above_ms &&
             element_count(other.kernel) <= element_count(cell.kernel);
    });
  }

  /// One method's failure leaves the others to be timed. Bad arguments end the benchmark.
  static void recording_failure(Cell& cell, const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::invalid_argument) throw;
      cell.status = error.kind() == ErrorKind::device ? Status::failed : Status::unsupported;
      cell.note = error.what();
    }
  }

  const Sweep& sweep_;
  std::string home_;
  Array image_;
  Array poison_;
  Array out_;
  std::vector<std::optional<SpotCheck>> checks_;  ///< One for each kernel.
  std::vector<Cell> cells_;                       ///< By kernel, and then by method.
};

}  // namespace

void run_sweep(const Sweep& sweep, const ConstView& image, const SweepObserver& observer) {
  SweepRun(sweep, image).report(observer);
}

}  // namespace faltung::bench
