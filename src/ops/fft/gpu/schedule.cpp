// Each axis takes one pass if a group can hold its lines: Stockham's for smooth lengths, and else
// Bluestein's. A longer smooth axis is factored into pieces, a pass each. What remains is Bluestein's
// algorithm over two such transforms, with its three products fused into their loads and stores. Passes
// may then be joined in pairs; see fusion.hpp.

#include "ops/fft/gpu/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "ops/fft/gpu/fusion.hpp"
#include "ops/fft/reduction.hpp"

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

  /// Two complex axes as a short piece of the columns, the rows, and the
  /// rest of the columns. The first two can be fused over as many rows as the piece has points.
  [[nodiscard]] std::optional<Passes> rows_between_pieces(AxisPass rows, AxisPass columns) const {
    if (!is_smooth(rows.count) || !is_smooth(columns.count)) return std::nullopt;
    std::int64_t length = thread_values(columns, problem_, style_);
    while (columns.count % length != 0) --length;
    if (length == 1 || length == columns.count) return std::nullopt;
    columns.input.place = rows.input.place;
    rows.input = rows.output = {.place = Place::first, .is_across = rows.input.is_across};
    auto passes = in_pieces(columns, {length, columns.count / length}, Place::first, columns.output.place);
    const auto middle = tiled(rows);
    if (!passes || !middle) return std::nullopt;
    passes->insert(passes->begin() + 1, *middle);
    return passes;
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
      if (auto passes = in_pieces(whole, balanced_factors(whole.total, count), first, second)) return passes;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Passes> in_pieces(const AxisPass& whole,
                                                const std::vector<std::int64_t>& lengths, Place first,
                                                Place second) const {
    Passes passes;
    std::int64_t done = 1;
    for (const std::int64_t length : lengths) {
      const std::size_t index = passes.size();
      AxisPass piece = whole;
      piece.length = length;
      piece.done = std::exchange(done, done * length);
      if (index > 0) piece.input = {passes.back().output.place};
      if (index + 1 < lengths.size()) {
        piece.output = {index % 2 == 0 ? first : second};
        piece.scale = 1;
      }
      piece.input.is_across = true;
      piece.output.is_across = whole.output.is_across || index > 0;
      const auto pass = tiled(piece);
      if (!pass) return std::nullopt;
      passes.push_back(*pass);
    }
    return passes;
  }

  /// The pass with its transform and as many lines as fill a group.
  [[nodiscard]] std::optional<AxisPass> tiled(AxisPass pass) const {
    const bool is_across = pass.input.is_across;
    const std::int64_t values = thread_values(pass, problem_, style_);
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
    for (pass.lines = lines_of_group(pass, line_threads, wanted); pass.lines >= least; pass.lines /= 2) {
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

/// Each axis in turn, as if one pass did it.
Passes whole_axes(const Problem& problem) {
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
    passes.push_back(whole);
  }
  return passes;
}

/// Whether the planes of the first two axes outgrow a slab, and their columns are better done in pieces.
bool suits_rows_between_pieces(const Problem& problem, const Passes& axes, const Device& device) {
  if (problem.is_real() || axes.size() < 2) return false;
  const std::int64_t points = element_count(std::span(problem.shape).subspan(axes[1].axis));
  // Of a strip of whole columns, whose points may fill half of a unit's registers.
  const std::int64_t run_bytes = 2 * device.limits.unit_registers / axes[1].count;
  // Pieces take a scratch array, which narrow runs can do without if memory is short.
  const bool has_room = 8 * spectrum_bytes(problem) <= device.info.memory_bytes;
  return points * 2 * size_of(problem.real_type) > most_slab_bytes && run_bytes < (has_room ? 64 : 32);
}

}  // namespace

std::optional<Passes> schedule(const Problem& problem, const Parameters& style, const Device& device) {
  const Scheduler scheduler(problem, style, device.limits);
  const bool is_fused = style.contains("fused_lines");
  const Passes axes = whole_axes(problem);
  Passes passes;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const bool takes_two = is_fused && index == 0 && suits_rows_between_pieces(problem, axes, device);
    const auto more =
        takes_two ? scheduler.rows_between_pieces(axes[0], axes[++index]) : scheduler.passes_for(axes[index]);
    if (!more) return std::nullopt;
    passes.insert(passes.end(), more->begin(), more->end());
  }
  if (!is_fused) return passes;
  for (std::size_t index = 0; index + 1 < passes.size(); ++index) {
    if (fuse(passes[index], passes[index + 1], problem, style, device)) ++index;
  }
  const auto has_fusion = [](const AxisPass& pass) { return pass.fusion.has_value(); };
  return std::ranges::any_of(passes, has_fusion) ? std::optional(passes) : std::nullopt;
}

std::int64_t lines_of_group(const AxisPass& pass, std::int64_t line_threads, std::int64_t least) {
  const std::int64_t filling = std::max<std::int64_t>(group_threads / line_threads, 1);
  return std::max(least, pass.input.is_across ? power_of_two(ceil_log2(filling)) : filling);
}

std::int64_t spectrum_bytes(const Problem& problem) {
  return element_count(problem.spectrum_shape()) * 2 * size_of(problem.real_type);
}

std::int64_t thread_values(const AxisPass& pass, const Problem& problem, const Parameters& style) {
  return style.at(pass.input.is_across ? "column_values" : "row_values") * 4 / size_of(problem.real_type);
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
