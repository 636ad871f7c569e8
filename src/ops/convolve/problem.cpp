#include "ops/convolve/problem.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"

namespace faltung::convolution {

View view_of(const Operand& operand, const Operands& operands, const Triple& extents, ElementType type) {
  const std::int64_t count = operands.stack.count;
  return {operand.address,
          type,
          {operands.batch / count, count, extents[z_axis], extents[y_axis], extents[x_axis]},
          {count * operand.batch_stride + operand.round_stride, operand.batch_stride, operand.strides[z_axis],
           operand.strides[y_axis], operand.strides[x_axis]}};
}

Operand dense_operand(const Address& address, const Triple& extents, ElementType type) {
  const std::int64_t size = size_of(type);
  return {address,
          {extents[y_axis] * extents[x_axis] * size, extents[x_axis] * size, size},
          volume(extents) * size};
}

Problem paired(Problem problem) {
  if (problem.parts != Parts::as_planes) return problem;
  problem.parts = Parts::as_pair;
  problem.input[z_axis] = problem.kernel[z_axis] = problem.kernels = problem.bank = 1;
  problem.batch /= 2;
  return problem;
}

Operands paired(Operands operands, Parts parts) {
  if (parts != Parts::as_planes) return operands;
  for (Operand* operand : {&operands.input, &operands.output})
    operand->batch_stride = 2 * operand->batch_stride + std::exchange(operand->round_stride, 0);
  operands.batch /= 2;
  operands.stack = {};
  return operands;
}

bool may_be_non_finite(const Problem& problem) {
  return is_real_float(problem.input_type) || !std::isfinite(problem.fill);
}

std::int64_t fold_index(std::int64_t index, std::int64_t extent, Boundary boundary) {
  if (index >= 0 && index < extent) return index;
  switch (boundary) {
    case Boundary::constant:
      break;
    case Boundary::nearest:
      return std::clamp<std::int64_t>(index, 0, extent - 1);
    case Boundary::reflect: {
      const std::int64_t phase = floor_mod(index, 2 * extent);
      return std::min(phase, 2 * extent - 1 - phase);
    }
    case Boundary::mirror: {
      const std::int64_t period = std::max<std::int64_t>(2 * extent - 2, 1);
      const std::int64_t phase = floor_mod(index, period);
      return std::min(phase, period - phase);
    }
    case Boundary::wrap:
      return floor_mod(index, extent);
  }
  return -1;
}

}  // namespace faltung::convolution
