#include "ops/convolve/gpu/frame.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"

namespace faltung::convolution::gpu {

ProgramSource with_store(ProgramSource program, const Problem& problem) {
  std::vector<ElementType> others = problem.combination.other_types;
  program.integers["STACKED"] = static_cast<int>(problem.kernels > 1);
  program.integers["RULE"] = static_cast<int>(problem.combination.rule);
  program.integers["OTHER_COUNT"] = std::ssize(others);
  others.resize(most_others, problem.sum_type);
  program.types["FIRST_OTHER"] = others[0];
  program.types["SECOND_OTHER"] = others[1];
  program.types["OUTPUT"] = problem.output_type;
  return program;
}

Divisor::Divisor(std::int64_t value)
    : shift(31 + ceil_log2(value)), reciprocal(static_cast<std::uint32_t>(power_of_two(shift) / value + 1)) {}

std::int64_t count_tiles(const Problem& problem, const Triple& step) {
  std::int64_t count = 1;
  for (const Axis axis : {z_axis, y_axis, x_axis}) count *= ceil_div(problem.output[axis], step[axis]);
  return count;
}

double share_at_edge(const Problem& problem, const Triple& step) {
  double inside = 1;
  for (const Axis axis : {y_axis, x_axis}) {
    const std::int64_t tiles = ceil_div(problem.output[axis], step[axis]);
    const std::int64_t at_ends = problem.kernel[axis] > 1                 ? 2
                                 : problem.output[axis] % step[axis] == 0 ? 0
                                                                          : 1;
    inside *= static_cast<double>(std::max<std::int64_t>(tiles - at_ends, 0)) / static_cast<double>(tiles);
  }
  return 1 - inside;
}

Geometry::Geometry(const Problem& problem, const Triple& step, const Accelerator& device)
    : is_wide_(problem.sum_type == ElementType::float64),
      input_size_(size_of(problem.input_type)),
      output_size_(size_of(problem.output_type)),
      other_types_(problem.combination.other_types),
      tiles_per_item_(checked_group_count(count_tiles(problem, step))),
      fill_(real_bytes(problem.fill, problem.sum_type)),
      pads_with_zeros_(convolution::pads_with_zeros(problem)) {
  constexpr std::int64_t reaches_no_output = -2;
  std::vector<std::int64_t> margins{reaches_no_output};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t samples = problem.input[axis];
    const std::int64_t lead = problem.lead[axis];
    const std::int64_t trail = problem.output[axis] + problem.kernel[axis] - 1 - lead - samples;
    for (std::int64_t index = -lead; index < 0; ++index)
      margins.push_back(fold_index(index, samples, problem.boundary));
    const std::int64_t tiles = ceil_div(problem.output[axis], step[axis]);
    const Divisor divisor(tiles);
    frame_.axes[axis] = {.samples = samples,
                         .outputs = problem.output[axis],
                         .input_stride = 0,
                         .output_stride = 0,
                         .taps = static_cast<std::int32_t>(problem.kernel[axis]),
                         .lead = static_cast<std::int32_t>(lead),
                         .trail = static_cast<std::int32_t>(trail),
                         .margin = static_cast<std::int32_t>(margins.size()),
                         .step = static_cast<std::int32_t>(step[axis]),
                         .tiles = static_cast<std::uint32_t>(tiles),
                         .reciprocal = divisor.reciprocal,
                         .shift = divisor.shift};
    for (std::int64_t index = 0; index < trail; ++index) {
      margins.push_back(fold_index(samples + index, samples, problem.boundary));
    }
    margins.push_back(reaches_no_output);
  }
  margins_ = device.make_buffer(margins);
}

Frame Geometry::frame(const Operands& operands) const {
  Frame frame = frame_;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    frame.axes[axis].input_stride = operands.input.strides[axis] / input_size_;
    frame.axes[axis].output_stride = operands.output.strides[axis] / output_size_;
  }
  frame.input_offset = operands.input.address.offset / input_size_;
  frame.output_offset = operands.output.address.offset / output_size_;
  frame.input_batch_stride = operands.input.batch_stride / input_size_;
  frame.output_batch_stride = operands.output.batch_stride / output_size_;
  frame.input_round_stride = operands.input.round_stride / input_size_;
  frame.output_round_stride = operands.output.round_stride / output_size_;
  const auto [count, first, step] = operands.stack;
  const Divisor divisor(count);
  frame.stack = {static_cast<std::uint32_t>(count),
                 static_cast<std::uint32_t>(first),
                 static_cast<std::uint32_t>(step),
                 divisor.reciprocal,
                 divisor.shift,
                 0};
  for (std::size_t index = 0; index < other_types_.size(); ++index) {
    const auto& [address, strides, batch_stride, round_stride] = operands.others.at(index);
    const std::int64_t size = size_of(other_types_[index]);
    frame.others.at(index) = {address.offset / size,  batch_stride / size,    round_stride / size,
                              strides[z_axis] / size, strides[y_axis] / size, strides[x_axis] / size};
  }
  std::array<float, std::tuple_size_v<Constants>> narrow{};
  std::ranges::transform(operands.constants, narrow.begin(),
                         [](double value) { return static_cast<float>(value); });
  if (is_wide_) std::memcpy(frame.constants.data(), operands.constants.data(), sizeof(Constants));
  if (!is_wide_) std::memcpy(frame.constants.data(), narrow.data(), sizeof narrow);
  return frame;
}

}  // namespace faltung::convolution::gpu
