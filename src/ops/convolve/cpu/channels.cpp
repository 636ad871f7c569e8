#include "ops/convolve/cpu/channels.hpp"

#include <algorithm>
#include <utility>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/orientation.hpp"

namespace faltung::convolution::cpu {
namespace {

/// Whether `count` items, `stride_of(operand)` apart, make up dense rows in every operand.
template <class Stride>
bool interleave(const Problem& problem, const Operands& operands, std::int64_t count,
                const Stride& stride_of) {
  const auto holds = [&](const Operand& operand, ElementType type) {
    return stride_of(operand) == size_of(type) && operand.strides[x_axis] == count * size_of(type);
  };
  bool all = count > 1 && count <= room_for_channels(problem) && holds(operands.input, problem.input_type) &&
             holds(operands.output, problem.output_type);
  const std::vector<ElementType>& types = problem.combination.other_types;
  for (std::size_t index = 0; index < types.size(); ++index)
    all = all && holds(operands.others.at(index), types[index]);
  return all;
}

}  // namespace

std::int64_t room_for_channels(const Problem& problem) {
  const auto fitting = [](std::int64_t count) { return count <= most_channels ? count : 1; };
  return std::max(fitting(problem.batch / problem.kernels), fitting(problem.kernels));
}

Channels channels_of(const Problem& problem, const Operands& operands, std::int64_t lanes) {
  const std::int64_t kernels = operands.stack.count;
  const std::int64_t rounds = operands.batch / kernels;
  const auto along_stack = [](const Operand& operand) { return operand.batch_stride; };
  const auto along_rounds = [&](const Operand& operand) {
    return kernels * operand.batch_stride + operand.round_stride;
  };
  Operands images = operands;
  if (interleave(problem, operands, rounds, along_rounds)) {
    images.batch = kernels;
    return {rounds, false, images};
  }
  // Under a larger kernel, parting the channels costs less than the lanes that mixing them leaves idle.
  const bool may_mix = kernels <= lanes && volume(problem.kernel) <= longest_sum && !problem.fills_differ;
  if (!may_mix || !interleave(problem, operands, kernels, along_stack)) return {1, false, images};
  for (Operand* operand : {&images.input, &images.output, &images.others.front(), &images.others.back()}) {
    operand->batch_stride = along_rounds(*operand);
    operand->round_stride = 0;
  }
  images.batch = rounds;
  images.stack.count = 1;
  return {kernels, true, images};
}

}  // namespace faltung::convolution::cpu
