#include "transform/float/cpu/sweep.hpp"

#include <algorithm>
#include <array>

namespace faltung::floating {
namespace {

constexpr std::int64_t largest_panel = 8;  ///< In bundles.
constexpr std::int64_t most_lanes = 16;

/// Rows stream well a bundle at a time, so their panels stay in the first-level cache.
constexpr std::int64_t row_panel_bytes = 8 * 1024;

/// Columns are worth the second-level cache, and two bundles at the least: each row is a new page.
constexpr std::int64_t column_panel_bytes = 576 * 1024;

template <class T>
Rotation<T> make_rotation(const LineProblem& problem, std::int64_t lanes) {
  const std::int64_t order = problem.length * problem.lines;
  const std::int64_t count = problem.frequencies();
  Rotation<T> rotation{Roots(order), problem.is_inverse() ? -1.0 : 1.0, count, Scratch<T>(count * 2 * lanes)};
  T* slot = rotation.across_lanes.data();
  for (std::int64_t k = 0; k < count; ++k, slot += 2 * lanes) {
    for (std::int64_t lane = 0; lane < std::min(lanes, problem.lines); ++lane) {
      const std::complex<double> root = rotation.roots[lane * k];
      slot[lane] = static_cast<T>(root.real());
      slot[lanes + lane] = static_cast<T>(rotation.sign * root.imag());
    }
  }
  return rotation;
}

}  // namespace

template <class T>
Sweep<T>::Sweep(const LineProblem& problem, bool is_rotated)
    : problem_(problem),
      transform_(problem),
      copies_(copy_code<T>()),
      lanes_(transform_.code().lanes),
      bundle_pitch_(transform_.slots() * 2 * lanes_) {
  const std::int64_t cached = column_panel_bytes / (bundle_pitch_ * std::int64_t{sizeof(T)});
  most_bundles_ =
      std::min(std::clamp<std::int64_t>(cached, 2, largest_panel), ceil_div(problem.lines, lanes_));
  if (is_rotated) rotation_ = make_rotation<T>(problem, lanes_);
}

template <class T>
std::int64_t Sweep<T>::bytes() const {
  return transform_.bytes() + (rotation_ ? rotation_->across_lanes.bytes() : 0);
}

template <class T>
void Sweep<T>::run(const T* input, T* out, const Lines& lines, T* panel) const {
  const Division division = divide(lines);
  for (std::int64_t index = 0; index < division.panels; ++index)
    run_panel(input, out, lines, division, index, panel);
}

template <class T>
void Sweep<T>::run(const T* input, T* out, const Lines& lines, WorkerMemory<T>& panels,
                   double seconds) const {
  const Division division = divide(lines);
  const Schedule schedule(division.panels, seconds);
  panels.provide(schedule.workers());
  schedule.run(
      [&](std::int64_t index, int worker) { run_panel(input, out, lines, division, index, panels[worker]); });
}

template <class T>
typename Sweep<T>::Division Sweep<T>::divide(const Lines& lines) const {
  const bool are_rows =
      lines.input_step == problem_.input_parts() && lines.output_step == problem_.output_parts();
  const std::int64_t cached = row_panel_bytes / (bundle_pitch_ * std::int64_t{sizeof(T)});
  const std::int64_t width =
      lanes_ * (are_rows ? std::clamp<std::int64_t>(cached, 1, most_bundles_) : most_bundles_);
  // A bundle that straddles two runs of columns goes element by element, which only short runs are worth.
  const std::int64_t run = lines.loops.front().count;
  const std::int64_t group = are_rows || run < 2 * lanes_ ? problem_.lines : run;
  const std::int64_t panels_in_group = ceil_div(group, width);
  return {group, width, panels_in_group, problem_.lines / group * panels_in_group};
}

template <class T>
void Sweep<T>::run_panel(const T* input, T* out, const Lines& lines, const Division& division,
                         std::int64_t index, T* memory) const {
  const std::int64_t start = index % division.panels_in_group * division.width;
  const std::int64_t first = index / division.panels_in_group * division.group + start;
  const std::int64_t count = std::min(division.width, division.group - start);
  std::array<std::int64_t, largest_panel * most_lanes> from;
  std::array<std::int64_t, largest_panel * most_lanes> to;
  lines.locate(first, count, from.data(), to.data());

  const Panel<T> panel{memory, bundle_pitch_, ceil_div(count, lanes_)};
  copies_.load({input, from.data(), count, problem_.input_length(), lines.input_step, problem_.input_parts()},
               panel, transform_.input_spacing());
  const auto rotate = transform_.code().rotate;
  for (std::int64_t bundle = 0; bundle < panel.bundles; ++bundle) {
    T* const data = panel.bundle(bundle);
    const std::int64_t line = first + bundle * lanes_;
    if (rotation_ && problem_.writes_reals()) rotate(data, nullptr, *rotation_, line);
    transform_.run(data);
    if (rotation_ && !problem_.writes_reals()) rotate(data, transform_.places(), *rotation_, line);
  }
  copies_.store(
      panel, transform_.places(), static_cast<T>(problem_.scale),
      {out, to.data(), count, problem_.output_length(), lines.output_step, problem_.output_parts()});
}

template class Sweep<float>;
template class Sweep<double>;

}  // namespace faltung::floating
