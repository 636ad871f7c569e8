// Estimates count vector work in the time of one vector multiply-add and traffic in the time of one byte, so
// they follow the device's rates. The weights are fitted to timings on an AVX2 core.

#include "transform/float/cpu/axis_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "runtime/cpu/caches.hpp"
#include "transform/float/cpu/block_layout.hpp"
#include "transform/float/cpu/bundle_transform.hpp"

namespace faltung::floating {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

double real(std::int64_t count) { return static_cast<double>(count); }

/// What the passes over a length cost for each complex vector.
double pass_work(const std::vector<int>& radices) {
  constexpr double by_radix[] = {0, 0, 5, 6, 6, 8, 8, 10, 9, 0, 0, 14, 0, 16, 0, 0, 11};
  double work = 0;
  for (const int radix : radices) {
    if (radix > largest_radix) return never;
    work += radix <= largest_unrolled_radix ? by_radix[radix] : 12 + 1.1 * radix;
  }
  return work;
}

class Estimator {
 public:
  Estimator(ElementType type, const Device& device)
      : lanes_(transform_lanes(type)),
        complex_bytes_(2 * real(size_of(type))),
        vector_seconds_(real(lanes_) / (type == ElementType::float64 ? device.rates.float64_fmas
                                                                     : device.rates.float32_fmas)),
        byte_seconds_(1 / device.rates.memory_bytes) {}

  [[nodiscard]] AxisPlan bundled(const LineProblem& problem) const {
    const double traffic = traffic_seconds(problem, problem.lines);
    return {
        problem, AxisMethod::bundled, 0, sweep_seconds(problem, 0) + traffic, ceil_div(problem.lines, lanes_),
        traffic};
  }

  [[nodiscard]] AxisPlan split(const LineProblem& problem, std::int64_t size, bool are_columns) const {
    constexpr double rotation = 18;
    constexpr double fold_seconds = 0.5e-9;
    const LineProblem samples = sample_sweep(problem, size);
    const double line = sweep_seconds(samples, rotation) + sweep_seconds(frequency_sweep(problem, size), 0) +
                        (problem.is_real() ? fold_seconds * real(problem.frequencies()) : 0);
    const double traffic = traffic_seconds(problem, problem.lines) +
                           (problem.is_real() ? 2 : 1.5) * real(problem.lines) * traffic_seconds(problem, 1);
    return {problem,
            AxisMethod::split,
            size,
            line * real(problem.lines) + traffic + (are_columns ? gather_seconds(problem, problem.lines) : 0),
            problem.lines * ceil_div(samples.lines, lanes_),
            traffic};
  }

  [[nodiscard]] AxisPlan chirp(const LineProblem& problem, std::int64_t size, bool are_columns) const {
    constexpr double products = 50;
    constexpr double beyond_second_cache = 30;
    constexpr double beyond_third_cache = 220;
    constexpr double line_seconds = 80e-9;
    const double bytes = 3 * real(size) * complex_bytes_;  // With the spectrum and the twiddles.
    const double work = products + 2 * pass_work(radices_of(size / lanes_)) +
                        beyond_second_cache * spill(bytes, second_cache_bytes) +
                        beyond_third_cache * spill(bytes, third_cache_bytes);
    const double line = line_seconds + real(size / lanes_) * work * vector_seconds_;
    const double copies = are_columns || problem.is_real() ? gather_seconds(problem, 1) : 0;
    const double traffic = traffic_seconds(problem, problem.lines);
    return {problem, AxisMethod::chirp, size, line * real(problem.lines) + copies + traffic, problem.lines,
            traffic};
  }

  [[nodiscard]] std::int64_t lanes() const { return lanes_; }

 private:
  [[nodiscard]] double sweep_seconds(const LineProblem& problem, double extra_work) const {
    constexpr double load_and_store = 22;
    constexpr double real_work = 6;
    constexpr double spare_lane = 5;  // A bundle that is not full may go element by element.
    constexpr double beyond_second_cache = 30;
    constexpr double beyond_third_cache = 80;
    constexpr double bundle_seconds = 25e-9;
    constexpr double call_seconds = 120e-9;
    const double slots = real(problem.complex_length());
    const double bytes = slots * real(lanes_) * complex_bytes_;
    const double share = problem.is_real() && !problem.is_packed() ? 0.7 : 1;
    const double work =
        share * (load_and_store + extra_work + pass_work(bundle_radices(problem.complex_length()))) +
        (problem.is_real() ? real_work : 0) + beyond_second_cache * spill(bytes, second_cache_bytes) +
        beyond_third_cache * spill(bytes, third_cache_bytes);
    const double bundles = real(ceil_div(problem.lines, lanes_));
    return call_seconds + bundles * bundle_seconds +
           (bundles * work + spare_lane * real(problem.lines % lanes_)) * slots * vector_seconds_;
  }

  /// Reading and writing `lines` lines, as far as they are too many for the caches.
  [[nodiscard]] double traffic_seconds(const LineProblem& problem, std::int64_t lines) const {
    const double bytes = 2 * real(lines) * real(problem.frequencies()) * complex_bytes_;
    return bytes * byte_seconds_ *
           (0.6 * spill(bytes, second_cache_bytes) + 1.9 * spill(bytes, 2 * third_cache_bytes));
  }

  /// Copying all lines element by element, where each cache line is fetched for up to `visits` of them in
  /// turn.
  [[nodiscard]] double gather_seconds(const LineProblem& problem, std::int64_t visits) const {
    constexpr double element_seconds = 2e-9;
    return element_seconds * real(problem.lines) * real(problem.frequencies()) +
           std::min(real(visits), 64 / complex_bytes_) * traffic_seconds(problem, problem.lines);
  }

  std::int64_t lanes_;
  double complex_bytes_;
  double vector_seconds_;
  double byte_seconds_;
};

}  // namespace

AxisPlan plan_axis(const LineProblem& problem, bool are_columns, ElementType real_type,
                   const Device& device) {
  const Estimator estimator(real_type, device);
  AxisPlan best = estimator.bundled(problem);
  const auto consider = [&](const AxisPlan& plan) { best = plan.seconds < best.seconds ? plan : best; };
  if (best.seconds == never) {
    // The filter of a complex chirp is even, so its two ends can share a place.
    const std::int64_t inputs = chirp_inputs(problem);
    const std::int64_t outputs = chirp_outputs(problem);
    const std::int64_t least = ceil_div(inputs + outputs - (inputs == outputs ? 2 : 1), estimator.lanes());
    for (const std::int64_t odd : {1, 3, 5, 9, 15, 25, 27, 45, 75}) {
      const std::int64_t vectors = odd * power_of_two(ceil_log2(ceil_div(least, odd)));
      consider(estimator.chirp(problem, vectors * estimator.lanes(), are_columns));
    }
    return best;
  }
  // Lopsided matrices never win, so a few of the squarest are enough.
  int tries = 4;
  for (auto side = static_cast<std::int64_t>(std::sqrt(real(problem.length))); side > 1 && tries > 0;
       --side) {
    if (problem.length % side != 0) continue;
    consider(estimator.split(problem, problem.length / side, are_columns));
    consider(estimator.split(problem, side, are_columns));
    --tries;
  }
  return best;
}

LineProblem sample_sweep(const LineProblem& problem, std::int64_t size) {
  return {problem.kind, size, problem.length / size, problem.writes_reals() ? problem.scale : 1};
}

LineProblem frequency_sweep(const LineProblem& problem, std::int64_t size) {
  return {problem.is_inverse() ? Kind::inverse : Kind::forward, problem.length / size,
          sample_sweep(problem, size).frequencies(), problem.writes_reals() ? 1 : problem.scale};
}

std::int64_t chirp_inputs(const LineProblem& problem) {
  return problem.is_packed() ? problem.complex_length() : problem.input_length();
}

std::int64_t chirp_outputs(const LineProblem& problem) {
  return problem.is_packed() ? problem.complex_length() : problem.output_length();
}

}  // namespace faltung::floating
