// Transforms one line at a time in float64: by radix 2, and by Bluestein's method at other lengths.

#include "fft/solver.hpp"

#include <bit>
#include <cmath>

#include "core/layout.hpp"
#include "fft/cpu/roots.hpp"

namespace faltung::cpu {
namespace {

using Line = std::vector<std::complex<double>>;

void transform_power_of_two(Line& x) {
  const std::int64_t n = std::ssize(x);
  const Roots roots(n);
  Line y(n);
  for (std::int64_t run = 1; run < n; run *= 2, x.swap(y)) {
    for (std::int64_t first = 0; first < n / 2; first += run) {
      const std::complex<double> root = roots[first];
      for (std::int64_t at = first; at < first + run; ++at) {
        y[first + at] = x[at] + x[at + n / 2];
        y[first + at + run] = (x[at] - x[at + n / 2]) * root;
      }
    }
  }
}

void transform(Line& x) {
  if (std::has_single_bit(x.size())) return transform_power_of_two(x);
  const std::int64_t n = std::ssize(x);
  const Roots roots(2 * n);
  Line filter(std::bit_ceil(2 * x.size()));
  const std::int64_t m = std::ssize(filter);
  x.resize(m);
  for (std::int64_t j = 0; j < n; ++j) {
    x[j] *= roots[j * j % (2 * n)];
    filter[j] = filter[(m - j) % m] = std::conj(roots[j * j % (2 * n)]);
  }
  transform_power_of_two(x);
  transform_power_of_two(filter);
  for (std::int64_t k = 0; k < m; ++k) x[k] = std::conj(x[k] * filter[k]) / static_cast<double>(m);
  transform_power_of_two(x);
  x.resize(n);
  for (std::int64_t k = 0; k < n; ++k) x[k] = std::conj(x[k]) * roots[k * k % (2 * n)];
}

std::int64_t line_offset(const ConstView& view, int axis, std::int64_t line) {
  std::int64_t offset = 0;
  for (int other = static_cast<int>(view.rank()); other-- > 0;) {
    if (other == axis) continue;
    offset += line % view.shape()[other] * view.strides()[other];
    line /= view.shape()[other];
  }
  return offset;
}

template <class T>
void transform_axis(const ConstView& input, const View& out, int axis, bool inverse, double scale) {
  const bool reads_reals = input.type() == element_type_of<T>();
  const bool writes_reals = out.type() == element_type_of<T>();
  const std::int64_t given = input.shape()[axis];
  const std::int64_t n = std::max(given, out.shape()[axis]);
  const double sign = inverse ? -1 : 1;
  Line x(n);
  for (std::int64_t line = 0; line < input.size() / given; ++line) {
    const std::byte* from = input.data() + line_offset(input, axis, line);
    for (std::int64_t j = 0; j < given; ++j, from += input.strides()[axis]) {
      const T* parts = reinterpret_cast<const T*>(from);
      x[j] = {parts[0], reads_reals || (writes_reals && 2 * j % n == 0) ? 0 : sign * parts[1]};
    }
    for (std::int64_t j = given; j < n; ++j) x[j] = std::conj(x[n - j]);
    transform(x);
    std::byte* to = out.data() + line_offset(out, axis, line);
    for (std::int64_t k = 0; k < out.shape()[axis]; ++k, to += out.strides()[axis]) {
      T* parts = reinterpret_cast<T*>(to);
      parts[0] = static_cast<T>(scale * x[k].real());
      if (!writes_reals) parts[1] = static_cast<T>(sign * scale * x[k].imag());
    }
  }
}

template <class T>
class LineExecutor final : public fourier::Executor {
 public:
  explicit LineExecutor(const fourier::Problem& problem)
      : problem_(problem),
        spectrum_(problem.kind == fourier::Kind::real_inverse ? element_count(problem.spectrum_shape()) : 0) {
  }

  void run(const ConstView& input, const View& out, Stream /*stream*/) override {
    std::vector<int> axes = problem_.axes;
    if (spectrum_.empty()) std::swap(axes.front(), axes.back());
    const View between = spectrum_.empty() ? out : View(spectrum_.data(), problem_.spectrum_shape());
    for (const int axis : axes) {
      const bool is_last = axis == axes.back();
      transform_axis<T>(axis == axes.front() ? input : between, is_last ? out : between, axis,
                        problem_.is_inverse(), is_last ? problem_.scale : 1);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return spectrum_.size() * 2 * sizeof(T); }

 private:
  fourier::Problem problem_;
  std::vector<std::complex<T>> spectrum_;
};

std::vector<Recipe> recipes(const fourier::Problem& problem, const Device& /*device*/) {
  const auto points = static_cast<double>(element_count(problem.shape));
  return {{{}, 2e-9 * points * std::log2(2 * points)}};
}

std::unique_ptr<fourier::Executor> build(const fourier::Problem& problem, const Parameters& /*parameters*/,
                                         const Device& /*device*/) {
  if (problem.real_type == ElementType::float64) return std::make_unique<LineExecutor<double>>(problem);
  return std::make_unique<LineExecutor<float>>(problem);
}

}  // namespace
}  // namespace faltung::cpu

const faltung::fourier::Solver faltung::fourier::cpu_solver{"native", nullptr, cpu::recipes, cpu::build};
