#include "transform/float/cpu/lines.hpp"

#include <algorithm>
#include <cstdlib>

#include "transform/float/cpu/roots.hpp"

namespace faltung::floating {

void Lines::locate(std::int64_t first, std::int64_t count, std::int64_t* input, std::int64_t* output) const {
  const Loop fastest = loops.front();
  for (std::int64_t done = 0; done < count;) {
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t rest = first + done;
    const std::int64_t end = std::min(count, done + fastest.count - rest % fastest.count);
    for (const Loop& loop : loops) {
      from += rest % loop.count * loop.input_step;
      to += rest % loop.count * loop.output_step;
      rest /= loop.count;
    }
    for (; done < end; ++done, from += fastest.input_step, to += fastest.output_step) {
      input[done] = from;
      output[done] = to;
    }
  }
}

Lines lines_along(int axis, const ConstView& input, const ConstView& out, std::int64_t real_bytes) {
  const auto loop_along = [&](int index) {
    return Loop{out.shape()[index], input.strides()[index] / real_bytes, out.strides()[index] / real_bytes};
  };
  std::vector<Loop> loops;
  loops.reserve(out.rank());
  for (int other = 0; other < static_cast<int>(out.rank()); ++other) {
    if (other != axis && out.shape()[other] > 1) loops.push_back(loop_along(other));
  }
  if (loops.empty()) loops.push_back({1, 0, 0});
  std::ranges::sort(loops, {}, [](const Loop& loop) { return std::abs(loop.output_step); });
  for (std::size_t outer = loops.size(); --outer > 0;) {
    Loop& inner = loops[outer - 1];
    if (loops[outer].input_step == inner.count * inner.input_step &&
        loops[outer].output_step == inner.count * inner.output_step) {
      inner.count *= loops[outer].count;
      loops.erase(loops.begin() + outer);
    }
  }
  return {loop_along(axis).input_step, loop_along(axis).output_step, std::move(loops)};
}

template <class T>
std::vector<T> packing_twiddles(const LineProblem& problem) {
  const Roots roots(problem.length);
  std::vector<T> table(2 * (problem.length / 4 + 1));
  for (std::int64_t k = 0; 4 * k <= problem.length; ++k) {
    // Forward -i w / 2, and back i conj w.
    const std::complex<double> root = roots[k];
    table[2 * k] = static_cast<T>(problem.is_inverse() ? root.imag() : root.imag() / 2);
    table[2 * k + 1] = static_cast<T>(problem.is_inverse() ? root.real() : -root.real() / 2);
  }
  return table;
}

template std::vector<float> packing_twiddles(const LineProblem&);
template std::vector<double> packing_twiddles(const LineProblem&);

}  // namespace faltung::floating
