// Each axis takes one pass if a group can hold its lines: Stockham's for smooth lengths, and else
// Bluestein's. A longer smooth axis is factored into pieces, a pass each. What remains is Bluestein's
// algorithm over two such transforms, with its three products fused into their loads and stores.

#include "ops/fft/gpu/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"

namespace faltung::fourier::gpu {
namespace {

using Passes = std::vector<AxisPass>;

constexpr std::int64_t group_threads = 128;
constexpr int most_pieces = 10;

/// `count` factors, each the divisor of what is left that is nearest above its root.
std::vector<std::int64_t> balanced_factors(std::int64_t length, int count) {
  std::vector<std::int64_t> factors;
  for (; count > 0; --count) {
    auto factor = static_cast<std::int64_t>(std::ceil(std::pow(length, 1.0 / count) - 1e-6));
    while (length % factor != 0) ++factor;
    factors.push_back(factor);
    length /= factor;
  }
  return factors;
}

/// At least 2 count - 1, and quick to transform.
std::int64_t padded_for_chirp(std::int64_t count) {
  std::int64_t least = power_of_two(ceil_log2(2 * count - 1));
  for (const std::int64_t odd : {3, 5, 9})
    least = std::min(least, odd << ceil_log2(ceil_div(2 * count - 1, odd)));
  return least;
}

class Scheduler {
 public:
  Scheduler(const Problem& problem, const Parameters& style, const Limits& limits)
      : problem_(problem), style_(style), limits_(limits), width_(size_of(problem.real_type) / 4) {}

  /// `whole` describes the axis as if one pass did it.
  [[nodiscard]] std::optional<Passes> passes_for(const AxisPass& whole) const {
    const bool is_real = whole.input.form == Form::real || whole.output.form == Form::real;
    if (is_real && whole.count % 2 == 0) {
      if (auto pass = in_one_pass(as_pairs(whole))) return Passes{*pass};
    }
    if (auto pass = in_one_pass(whole)) return Passes{*pass};
    if (!is_smooth(whole.count)) return by_long_chirp(whole);
    // The last piece can work in place, so a complex destination serves as the second array.
    return in_pieces(whole, Place::first, is_real ? Place::second : whole.output.place);
  }

 private:
  /// An even number of real samples are half as many complex ones.
  [[nodiscard]] AxisPass as_pairs(AxisPass pass) const {
    pass.length = pass.total = pass.count = pass.count / 2;
    pass.input.form = problem_.is_inverse() ? Form::folded : Form::paired;
    pass.output.form = problem_.is_inverse() ? Form::paired : Form::folded;
    if (!problem_.is_inverse()) pass.scale /= 2;
    return pass;
  }

  [[nodiscard]] std::optional<AxisPass> in_one_pass(AxisPass pass) const {
    if (is_smooth(pass.count)) return tiled(pass);
    pass = chirped(pass, power_of_two(ceil_log2(2 * pass.count - 1)));
    pass.output.weights = Weights::chirp;
    return tiled(pass);
  }

  /// The chirp has the problem's direction, so nothing is conjugated.
  [[nodiscard]] static AxisPass chirped(AxisPass pass, std::int64_t padded) {
    pass.length = pass.total = padded;
    pass.input.weights = Weights::chirp;
    pass.input.conjugates = pass.output.conjugates = false;
    return pass;
  }

  [[nodiscard]] std::optional<Passes> by_long_chirp(const AxisPass& whole) const {
    AxisPass forward = chirped(whole, padded_for_chirp(whole.count));
    AxisPass back = forward;
    // The second transform is an inverse between two conjugations.
    forward.scale = 1;
    forward.output = {Place::second, Form::complex, Weights::chirp_spectrum, true, whole.output.is_across};
    back.input = {Place::second, Form::complex, Weights::none, false, whole.input.is_across};
    back.output.weights = Weights::chirp;
    back.output.conjugates = true;
    auto passes = in_pieces(forward, Place::first, Place::second);
    const auto rest = in_pieces(back, Place::first, Place::second);
    if (!passes || !rest) return std::nullopt;
    passes->back().count = forward.total;
    passes->insert(passes->end(), rest->begin(), rest->end());
    return passes;
  }

  [[nodiscard]] std::optional<Passes> in_pieces(const AxisPass& whole, Place first, Place second) const {
    for (int count = 2; count <= most_pieces; ++count) {
      Passes passes;
      std::int64_t done = 1;
      for (const std::int64_t length : balanced_factors(whole.total, count)) {
        const std::size_t index = passes.size();
        AxisPass piece = whole;
        piece.length = length;
        piece.done = std::exchange(done, done * length);
        if (index > 0) piece.input = {passes.back().output.place};
        if (std::cmp_less(index + 1, count)) {
          piece.output = {index % 2 == 0 ? first : second};
          piece.scale = 1;
        }
        piece.input.is_across = true;
        piece.output.is_across = whole.output.is_across || index > 0;
        const auto pass = tiled(piece);
        if (!pass) break;
        passes.push_back(*pass);
      }
      if (std::ssize(passes) == count) return passes;
    }
    return std::nullopt;
  }

  /// The pass with its transform and as many lines as fill a group.
  [[nodiscard]] std::optional<AxisPass> tiled(AxisPass pass) const {
    const bool is_across = pass.input.is_across;
    const std::int64_t values = style_.at(is_across ? "column_values" : "row_values") / width_;
    const std::int64_t wanted = is_across ? ceil_div(style_.at("column_lines"), width_) : 1;
    // Narrow columns cost less than the passes of a long chirp.
    const std::int64_t least = pass.is_chirped() ? 1 : wanted;
    // A complex64 takes two registers, and the points may fill half of a unit's.
    if (pass.length * least * width_ > limits_.unit_registers / 4) return std::nullopt;

    // The group FFT's bit-reversed order costs nothing in a convolution, or where it orders whole rows.
    const bool is_binary = pass.is_chirped() || (is_across && pass.output.is_across && pass.length > values &&
                                                 std::has_single_bit<std::uint64_t>(pass.length));
    std::int64_t line_threads = pass.length / values;
    if (!is_binary) {
      const auto radices = choose_radices(pass.length, values, !is_across);
      if (!radices) return std::nullopt;
      pass.transform = *radices;
      line_threads = radices->threads;
    }
    std::int64_t filling = std::max<std::int64_t>(group_threads / line_threads, 1);
    if (is_across) filling = power_of_two(ceil_log2(filling));
    for (pass.lines = std::max(wanted, filling); pass.lines >= least; pass.lines /= 2) {
      if (is_binary) pass.transform = group_fft(pass, values);
      if (auto program = program_of(pass, problem_.real_type, limits_)) {
        pass.program = std::move(*program);
        return pass;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] floating::GroupFft group_fft(const AxisPass& pass, std::int64_t values) const {
    const bool is_across = pass.input.is_across;
    return {.real_type = problem_.real_type,
            .y_bits = ceil_log2(is_across ? pass.length : pass.lines),
            .x_bits = ceil_log2(is_across ? pass.lines : pass.length),
            .along_y = is_across,
            .along_x = !is_across,
            .register_bits = ceil_log2(values)};
  }

  const Problem& problem_;
  const Parameters& style_;
  const Limits& limits_;
  std::int64_t width_;  ///< Of a real part, in float32s.
};

/// A real transform meets its samples first or last. Other axes go from the fastest, except those of one
/// point.
std::vector<int> axes_in_turn(const Problem& problem) {
  std::vector<int> axes = problem.axes;
  if (problem.is_real()) axes.pop_back();
  std::erase_if(axes, [&](int axis) { return problem.shape[axis] == 1; });
  std::ranges::sort(axes, std::greater{});
  if (problem.is_real() || axes.empty()) {
    axes.insert(problem.kind == Kind::real_forward ? axes.begin() : axes.end(), problem.axes.back());
  }
  return axes;
}

}  // namespace

std::optional<Passes> schedule(const Problem& problem, const Parameters& style, const Limits& limits) {
  const Scheduler scheduler(problem, style, limits);
  const std::vector<int> axes = axes_in_turn(problem);
  Passes passes;
  for (const int axis : axes) {
    const std::int64_t count = problem.shape[axis];
    const bool is_across = element_count(std::span(problem.shape).subspan(axis + 1)) > 1;
    const bool is_last = axis == axes.back();
    const Place source = passes.empty() ? Place::input : passes.back().output.place;
    const Place target = problem.kind == Kind::real_inverse && !is_last ? Place::spectrum : Place::output;
    AxisPass whole{.axis = axis,
                   .length = count,
                   .total = count,
                   .count = count,
                   .input = {.place = source, .conjugates = problem.is_inverse(), .is_across = is_across},
                   .output = {.place = target, .conjugates = problem.is_inverse(), .is_across = is_across},
                   .scale = is_last ? problem.scale : 1,
                   .transform = {},
                   .program = {}};
    if (problem.is_real() && axis == problem.axes.back()) {
      whole.input.form = problem.is_inverse() ? Form::halved : Form::real;
      whole.output.form = problem.is_inverse() ? Form::real : Form::halved;
    }
    const auto more = scheduler.passes_for(whole);
    if (!more) return std::nullopt;
    passes.insert(passes.end(), more->begin(), more->end());
  }
  return passes;
}

Shape scratch_shape(const Problem& problem, const AxisPass& pass, Place place) {
  Shape shape = problem.spectrum_shape();
  if (place != Place::spectrum) shape[pass.axis] = pass.total;
  return shape;
}

std::int64_t line_count(const Problem& problem, const AxisPass& pass) {
  return element_count(scratch_shape(problem, pass, Place::first)) / pass.length;
}

}  // namespace faltung::fourier::gpu
