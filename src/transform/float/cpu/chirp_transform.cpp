// For lengths with a large prime factor. Lines that are not dense and complex pass through a stage where they
// are, a few neighbours at a time so that columns use whole cache lines.
//
// A real line of even length is packed into a complex one of half the length. One of odd length needs only
// half the frequencies, which shortens the convolution by a quarter.

#include <algorithm>
#include <array>
#include <complex>
#include <cstring>

#include "transform/float/cpu/axis_transform.hpp"
#include "transform/float/cpu/chirp.hpp"
#include "transform/float/cpu/worker_memory.hpp"

namespace faltung::floating {
namespace {

constexpr std::int64_t largest_group = 16;

/// Asks for rows of a group whose lines lie side by side, where the hardware's prefetch sees no pattern.
template <class T>
[[gnu::always_inline]] inline void prefetch_columns(const PanelLines<T>& lines, std::int64_t first,
                                                    std::int64_t end) {
  if (lines.step <= 2) return;
  for (std::int64_t index = first; index < std::min(end, lines.length); ++index) {
    const T* const row = lines.data + index * lines.step;
    for (std::int64_t line = 0; line < lines.count; line += 32 / sizeof(T))
      __builtin_prefetch(row + lines.offsets[line]);
    __builtin_prefetch(row + lines.offsets[lines.count - 1]);
  }
}

/// Elements of `Parts` real numbers, in a group of lines.
template <int Parts, class T>
void copy_group(const PanelLines<const T>& from, const PanelLines<T>& to) {
  constexpr std::int64_t chunk = 8;  // As many rows as one set of the cache holds.
  for (std::int64_t first = 0; first < from.length; first += chunk) {
    const std::int64_t count = std::min(chunk, from.length - first);
    prefetch_columns(from, first + chunk, first + 2 * chunk);
    prefetch_columns(to, first + chunk, first + 2 * chunk);
    for (std::int64_t line = 0; line < from.count; ++line) {
      const T* const source = from.data + from.offsets[line] + first * from.step;
      T* const target = to.data + to.offsets[line] + first * to.step;
      for (std::int64_t index = 0; index < count; ++index) {
        std::memcpy(target + index * to.step, source + index * from.step, Parts * sizeof(T));
      }
    }
  }
}

/// As `BundleCode::mix_mirrored`, on one dense line.
template <class T>
void mix_mirrored(T* line, std::int64_t last, const T* twiddles, T weight) {
  for (T *low = line, *high = line + 2 * last; low <= high; low += 2, high -= 2, twiddles += 2) {
    const std::complex<T> even(weight * (low[0] + high[0]), weight * (low[1] - high[1]));
    const std::complex<T> gap(low[0] - high[0], low[1] + high[1]);
    const std::complex<T> odd(gap.real() * twiddles[0] - gap.imag() * twiddles[1],
                              gap.real() * twiddles[1] + gap.imag() * twiddles[0]);
    high[0] = even.real() - odd.real();
    high[1] = odd.imag() - even.imag();
    low[0] = even.real() + odd.real();
    low[1] = even.imag() + odd.imag();
  }
}

/// The sum over half a spectrum of odd length is half the sum over all of it, once the first term is halved.
AxisPlan with_both_halves(AxisPlan plan) {
  if (plan.problem.writes_reals() && !plan.problem.is_packed()) plan.problem.scale *= 2;
  return plan;
}

template <class T>
class ChirpTransform final : public AxisTransform<T> {
 public:
  explicit ChirpTransform(const AxisPlan& plan)
      : problem_(plan.problem),
        seconds_(plan.seconds),
        chirp_(with_both_halves(plan)),
        stage_pitch_(2 * (problem_.complex_length() + 1)),
        group_(std::clamp<std::int64_t>(staged_reals / stage_pitch_, 1,
                                        std::min(largest_group, problem_.lines))),
        memory_(chirp_.block_size() + group_ * stage_pitch_) {
    if (problem_.is_packed()) packing_ = packing_twiddles<T>(problem_);
  }

  void run(const T* input, T* out, const Lines& lines) override {
    const bool are_rows =
        lines.input_step == problem_.input_parts() && lines.output_step == problem_.output_parts();
    const std::int64_t group = are_rows ? 1 : group_;
    const Schedule schedule(ceil_div(problem_.lines, group), seconds_);
    memory_.provide(schedule.workers());
    schedule.run([&](std::int64_t job, int worker) {
      const std::int64_t count = std::min(group, problem_.lines - job * group);
      Offsets from;
      Offsets to;
      lines.locate(job * group, count, from.data(), to.data());
      if (are_rows && !problem_.is_real()) return chirp_.run(input + from[0], out + to[0], memory_[worker]);
      run_staged(
          {input, from.data(), count, problem_.input_length(), lines.input_step, problem_.input_parts()},
          {out, to.data(), count, problem_.output_length(), lines.output_step, problem_.output_parts()},
          memory_[worker]);
    });
  }

  [[nodiscard]] std::int64_t bytes() const override {
    return chirp_.bytes() + memory_.bytes() + std::ssize(packing_) * std::int64_t{sizeof(T)};
  }

 private:
  using Offsets = std::array<std::int64_t, largest_group>;

  static constexpr std::int64_t staged_reals = std::int64_t{1} << 20;

  void run_staged(const PanelLines<const T>& input, const PanelLines<T>& out, T* block) const {
    T* const stage = block + chirp_.block_size();
    Offsets offsets{};
    for (std::int64_t line = 0; line < input.count; ++line) offsets[line] = line * stage_pitch_;
    const auto step = [&](std::int64_t parts) { return problem_.is_packed() ? parts : 2; };
    if (step(input.parts) != input.parts) std::fill_n(stage, input.count * stage_pitch_, T{0});
    copy(input, {stage, offsets.data(), input.count, input.length, step(input.parts), input.parts});
    for (std::int64_t line = 0; line < input.count; ++line) run_dense(stage + offsets[line], block);
    copy({stage, offsets.data(), out.count, out.length, step(out.parts), out.parts}, out);
  }

  static void copy(const PanelLines<const T>& from, const PanelLines<T>& to) {
    if (from.step != from.parts || to.step != to.parts) {
      return from.parts == 1 ? copy_group<1>(from, to) : copy_group<2>(from, to);
    }
    for (std::int64_t line = 0; line < from.count; ++line) {
      std::copy_n(from.data + from.offsets[line], from.length * from.parts, to.data + to.offsets[line]);
    }
  }

  void run_dense(T* line, T* block) const {
    const std::int64_t half = problem_.length / 2;
    if (problem_.writes_reals()) {
      line[1] = 0;
      if (problem_.is_packed()) {
        line[2 * half + 1] = 0;
        mix_mirrored<T>(line, half, packing_.data(), 1);
      } else {
        line[0] /= 2;
      }
    }
    chirp_.run(line, line, block);
    if (problem_.reads_reals()) {
      if (problem_.is_packed()) {
        std::copy_n(line, 2, line + 2 * half);
        mix_mirrored<T>(line, half, packing_.data(), 0.5);
      }
      line[1] = 0;
    }
  }

  LineProblem problem_;
  double seconds_;
  Chirp<T> chirp_;
  std::vector<T> packing_;
  std::int64_t stage_pitch_;
  std::int64_t group_;
  WorkerMemory<T> memory_;
};

}  // namespace

template <class T>
std::unique_ptr<AxisTransform<T>> make_chirp_transform(const AxisPlan& plan) {
  return std::make_unique<ChirpTransform<T>>(plan);
}

template std::unique_ptr<AxisTransform<float>> make_chirp_transform(const AxisPlan&);
template std::unique_ptr<AxisTransform<double>> make_chirp_transform(const AxisPlan&);

}  // namespace faltung::floating
