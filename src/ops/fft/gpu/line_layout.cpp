#include "ops/fft/gpu/line_layout.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::fourier::gpu {
namespace {

/// Kernels number lines in 31 bits, the last group's spare ones included.
constexpr std::int64_t most_lines = power_of_two(31) - 1024;

/// Removes and returns the fastest axis, unless the launch would have too many lines with it.
AxisPair take_fastest(std::vector<AxisPair>& axes, std::int64_t& lines) {
  if (axes.empty() || lines * axes.back().extent > most_lines) return {};
  const AxisPair fastest = axes.back();
  axes.pop_back();
  lines *= fastest.extent;
  return fastest;
}

/// Whether `merged` leaves the axes in their order.
bool descend(const std::vector<AxisPair>& axes) {
  return std::ranges::is_sorted(axes, std::greater{},
                                [](const AxisPair& axis) { return std::abs(axis.output_stride); });
}

}  // namespace

LineLayout::Divider::Divider(std::int64_t value)
    : divisor(value),
      multiplier(ceil_div(power_of_two(31 + ceil_log2(value)), value)),
      shift(31 + ceil_log2(value)) {}

LineWalk walk_lines(const AxisPass& pass, const Shape& shape, const Strides& input, const Strides& output,
                    ElementType real_type) {
  std::vector<AxisPair> before;
  std::vector<AxisPair> after;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (axis != pass.axis && shape[axis] > 1)
      (axis < pass.axis ? before : after).push_back({shape[axis], input[axis], output[axis]});
  }
  std::int64_t lines = pass.total / pass.length;
  const bool has_usual_order = descend(before) && descend(after);
  after = merged(after);
  const AxisPair inner = take_fastest(after, lines);
  before.insert(before.end(), after.begin(), after.end());
  LineWalk walk;
  walk.loops = merged(before);
  const AxisPair outer = take_fastest(walk.loops, lines);
  const AxisPair outermost = take_fastest(walk.loops, lines);
  walk.is_in_order = has_usual_order && after.empty() && walk.loops.empty();

  const std::int64_t part = size_of(real_type);
  const auto side = [&](const Strides& strides, std::int64_t AxisPair::*stride) {
    return LineLayout::Side{0, strides[pass.axis] / part, inner.*stride / part, outer.*stride / part,
                            outermost.*stride / part};
  };
  using Divider = LineLayout::Divider;
  walk.layout = {.input = side(input, &AxisPair::input_stride),
                 .output = side(output, &AxisPair::output_stride),
                 .inner = Divider(inner.extent),
                 .done = Divider(pass.done),
                 .to_do = Divider(pass.total / (pass.done * pass.length)),
                 .outer = Divider(outer.extent),
                 .lines = static_cast<std::uint32_t>(lines),
                 .count = static_cast<std::uint32_t>(pass.count),
                 .fine_bits = static_cast<std::uint32_t>(fine_bits_of(pass))};
  return walk;
}

int fine_bits_of(const AxisPass& pass) { return ceil_log2(pass.done * pass.length) / 2; }

}  // namespace faltung::fourier::gpu
