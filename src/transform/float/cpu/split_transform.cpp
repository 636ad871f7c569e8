// For lines that are too long for the cache or too few to fill a vector. With n = p q, sample j1 q + j2 and
// frequency k1 + p k2, one sweep turns j1 into k1 and multiplies by the twiddle of j2 k1, and another turns
// j2 into k2. Between them the line is a matrix of q rows, indexed by k1.
//
// Real lines keep only the columns k1 <= p / 2, since the others are their mirror images.

#include <algorithm>

#include "transform/float/cpu/axis_transform.hpp"
#include "transform/float/cpu/sweep.hpp"

namespace faltung::floating {
namespace {

template <class T>
void copy_complex(const T* from, std::int64_t from_step, T* to, std::int64_t to_step, std::int64_t count,
                  T sign) {
  if (from_step == 2 && to_step == 2 && sign == 1) {
    std::copy_n(from, 2 * count, to);
    return;
  }
  for (std::int64_t index = 0; index < count; ++index) {
    to[index * to_step] = from[index * from_step];
    to[index * to_step + 1] = sign * from[index * from_step + 1];
  }
}

template <class T>
class SplitTransform final : public AxisTransform<T> {
 public:
  explicit SplitTransform(const AxisPlan& plan)
      : plan_(plan),
        rows_(plan.problem.length / plan.size),
        columns_(sample_sweep(plan.problem, plan.size).frequencies()),
        pitch_(2 * (ceil_div(columns_, cache_line) | 1) * cache_line),
        samples_(sample_sweep(plan.problem, plan.size), true),
        frequencies_(frequency_sweep(plan.problem, plan.size), false),
        panels_(std::max(samples_.panel_size(), frequencies_.panel_size())),
        matrices_(rows_ * pitch_) {}

  void run(const T* input, T* out, const Lines& lines) override {
    const std::int64_t count = plan_.problem.lines;
    const double line_seconds = plan_.seconds / static_cast<double>(count);
    // Threads share a long line, which saves a matrix for each, and take short ones whole.
    const bool shares_lines = count == 1 || line_seconds > 1e-3;
    const Schedule schedule(count, shares_lines ? 0 : plan_.seconds);
    panels_.provide(schedule.workers());
    matrices_.provide(schedule.workers());
    const Routes routes = routes_for(lines);
    schedule.run([&](std::int64_t line, int worker) {
      std::int64_t from = 0;
      std::int64_t to = 0;
      lines.locate(line, 1, &from, &to);
      run_line(input + from, out + to, lines, routes, {worker, shares_lines ? line_seconds : 0});
    });
  }

  [[nodiscard]] std::int64_t bytes() const override {
    return samples_.bytes() + frequencies_.bytes() + panels_.bytes() + matrices_.bytes();
  }

 private:
  /// In complex numbers. An odd number of them in a row keeps a column out of one cache set.
  static constexpr std::int64_t cache_line = 32 / sizeof(T);

  struct Routes {
    Lines samples;
    Lines frequencies;
  };

  struct Team {
    int worker;
    double shared_seconds;  ///< The time of a line, or 0 if the worker has it to itself.
  };

  [[nodiscard]] Routes routes_for(const Lines& lines) const {
    const std::int64_t in = lines.input_step;
    const std::int64_t out = lines.output_step;
    const Lines in_place{pitch_, pitch_, {{columns_, 2, 2}}};
    if (plan_.problem.writes_reals()) return {{2, rows_ * out, {{rows_, pitch_, out}}}, in_place};
    const Lines samples{rows_ * in, 2, {{rows_, in, pitch_}}};
    // With a conditional inside the braces, g++ 12 frees a member twice if an allocation fails.
    if (plan_.problem.reads_reals()) return {samples, in_place};
    return {samples, {pitch_, columns_ * out, {{columns_, 2, out}}}};
  }

  void run_line(const T* input, T* out, const Lines& lines, const Routes& routes, Team team) {
    T* const matrix = matrices_[team.worker];
    const auto sweep = [&](const Sweep<T>& step, const T* from, T* to, const Lines& route) {
      if (team.shared_seconds == 0) return step.run(from, to, route, panels_[team.worker]);
      step.run(from, to, route, panels_, team.shared_seconds / 2);
    };
    const auto for_rows = [&](std::int64_t count, const auto& work) {
      Schedule(count, team.shared_seconds / 6).run([&](std::int64_t row, int /*worker*/) { work(row); });
    };
    const std::int64_t length = plan_.problem.length;
    if (plan_.problem.writes_reals()) {
      for_rows(rows_, [&](std::int64_t row) { unfold(input, lines.input_step, matrix, row); });
      matrix[1] = 0;
      if (length % 2 == 0) matrix[length / 2 / plan_.size * pitch_ + length / 2 % plan_.size * 2 + 1] = 0;
      sweep(frequencies_, matrix, matrix, routes.frequencies);
      sweep(samples_, matrix, out, routes.samples);
      return;
    }
    sweep(samples_, input, matrix, routes.samples);
    sweep(frequencies_, matrix, plan_.problem.reads_reals() ? matrix : out, routes.frequencies);
    if (!plan_.problem.reads_reals()) return;
    for_rows(length / 2 / plan_.size + 1,
             [&](std::int64_t row) { fold(matrix, row, out, lines.output_step); });
    if (length % 2 == 0) out[length / 2 * lines.output_step + 1] = 0;
  }

  /// Writes the frequencies of one row, as far as the spectrum keeps them.
  void fold(const T* matrix, std::int64_t row, T* spectrum, std::int64_t step) const {
    const std::int64_t first = row * plan_.size;
    const std::int64_t count = std::min(plan_.size, plan_.problem.frequencies() - first);
    copy_complex<T>(matrix + row * pitch_, 2, spectrum + first * step, step, std::min(count, columns_), 1);
    if (count <= columns_) return;
    const T* const mirror = matrix + (rows_ - 1 - row) * pitch_ + 2 * (plan_.size - columns_);
    copy_complex<T>(mirror, -2, spectrum + (first + columns_) * step, step, count - columns_, -1);
  }

  void unfold(const T* spectrum, std::int64_t step, T* matrix, std::int64_t row) const {
    const std::int64_t first = row * plan_.size;
    const std::int64_t kept = std::clamp<std::int64_t>(plan_.problem.frequencies() - first, 0, columns_);
    T* const to = matrix + row * pitch_;
    if (kept > 0) copy_complex<T>(spectrum + first * step, step, to, 2, kept, 1);
    if (kept == columns_) return;
    const T* const mirror = spectrum + (plan_.problem.length - first - kept) * step;
    copy_complex<T>(mirror, -step, to + 2 * kept, 2, columns_ - kept, -1);
  }

  AxisPlan plan_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t pitch_;
  Sweep<T> samples_;
  Sweep<T> frequencies_;
  WorkerMemory<T> panels_;
  WorkerMemory<T> matrices_;
};

}  // namespace

template <class T>
std::unique_ptr<AxisTransform<T>> make_split_transform(const AxisPlan& plan) {
  return std::make_unique<SplitTransform<T>>(plan);
}

template std::unique_ptr<AxisTransform<float>> make_split_transform(const AxisPlan&);
template std::unique_ptr<AxisTransform<double>> make_split_transform(const AxisPlan&);

}  // namespace faltung::floating
