#include "program/convolve_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/layout.hpp"
#include "faltung/error.hpp"
#include "ops/convolve/default_axes.hpp"
#include "program/data.hpp"
#include "program/rows.hpp"
#include "program/spot_check.hpp"
#include "program/taps.hpp"
#include "program/tasks.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

constexpr double drop_above_ms = 1000;

/// One method under one kernel.
struct Cell {
  Shape kernel;
  std::string method;
  double plan_ms = NAN;  ///< The first creation of the plan, with whatever it had to compile.
  double run_ms = 0;
};

Table print_heading(const Sweep& sweep, double copy_ms) {
  fmt::print("{}; a copy takes {:.4f} ms\n", sweep.title(), copy_ms);
  return Table({{"kernel", 12, true},
                {"method", 8, true},
                {"ms", 9},
                {"Mpixel/s", 8},
                {"x copy", 7},
                {"scratch MB", 10},
                {"plan ms", 7},
                {"error", 7},
                {"plan", 0, true}});
}

void print_result(const Table& table, const Json& row) {
  print_row(table, {text_of(row["kernel"]), text_of(row["method"])}, row, [&] {
    return Names{fixed(row["ms"], 4),         fixed(row["megapixels_per_second"], 0),
                 fixed(row["copy_ratio"], 2), fixed(row["scratch_bytes"], 1, 1e6),
                 fixed(row["plan_ms"], 0),    error_text(row["error"])};
  });
}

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

  Json report(bool prints_table) {
    const double copy_ms = time_copy();
    const auto table = prints_table ? std::optional(print_heading(sweep_, copy_ms)) : std::nullopt;
    Json device = sweep_.record();
    device["copy_ms"] = copy_ms;
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      Cell& cell = cells_[index];
      device["results"].push_back(completed({{"kernel", cell.kernel}, {"method", cell.method}}, [&] {
        return measure(cell, checks_[index / sweep_.methods.size()].value(), copy_ms);
      }));
      if (table) print_result(*table, device["results"].back());
    }
    return device;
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

  /// Bad arguments end the benchmark. Any other failure comes again in its own row, unless the plan fits
  /// once it has the device to itself.
  void plan_first(Cell& cell) const {
    try {
      cell.plan_ms = elapsed_ms([&] { (void)plan_for(cell, Effort::estimate); });
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::invalid_argument) throw;
    }
  }

  Json measure(Cell& cell, const SpotCheck& check, double copy_ms) const {
    if (is_too_slow(cell)) return {{"status", "dropped"}, {"reason", "a smaller kernel took over a second"}};
    ConvolutionPlan plan = plan_for(cell, sweep_.effort);
    copy(poison_, out_);
    const Timing timing = time_work([&] { plan.run(image_, out_); }, sweep_.device.id, sweep_.budget_ms);
    cell.run_ms = timing.run_ms;
    const auto verdict = check.judge(out_);
    return {{"status", verdict.passed ? "ok" : "wrong"},
            {"plan", plan.summary()},
            {"chosen", plan.method()},
            {"ms", timing.run_ms},
            {"megapixels_per_second", static_cast<double>(out_.size()) / timing.run_ms / 1e3},
            {"copy_ratio", timing.run_ms / copy_ms},
            {"scratch_bytes", plan.scratch_bytes()},
            {"plan_ms", cell.plan_ms},
            {"first_run_ms", timing.first_ms},
            {"error", verdict.relative_error}};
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
      return other.method == cell.method && other.run_ms > drop_above_ms &&
             element_count(other.kernel) <= element_count(cell.kernel);
    });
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

std::string Sweep::title() const {
  return fmt::format("{} {}{}", to_string(size), name_of(type), from_host ? " from host to host" : "");
}

Json Sweep::record() const {
  Json json = record_of(device);
  json.update({{"size", size}, {"dtype", name_of(type)}, {"host", from_host}});
  return json;
}

Json run_sweep(const Sweep& sweep, const ConstView& image, bool prints_table) {
  return SweepRun(sweep, image).report(prints_table);
}

}  // namespace faltung::bench
