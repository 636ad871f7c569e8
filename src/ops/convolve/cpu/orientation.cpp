#include "ops/convolve/cpu/orientation.hpp"

#include <algorithm>
#include <utility>

#include "ops/convolve/factors.hpp"

namespace faltung::convolution::cpu {

Orientation::Orientation(const Problem& original)
    : tap_strides_{original.kernel[y_axis] * original.kernel[x_axis], original.kernel[x_axis], 1},
      problem_(original) {
  constexpr std::int64_t shortest_row = 8;
  const Triple& output = original.output;
  if (output[x_axis] < shortest_row) {
    if (output[y_axis] >= 4 * output[x_axis]) {
      order_ = {x_axis, z_axis, y_axis};
    } else if (output[z_axis] >= 4 * output[x_axis]) {
      order_ = {x_axis, y_axis, z_axis};
    }
  }
  const Triple kernel = turned(original.kernel);
  const Triple extent = turned(output);
  if (kernel[y_axis] < std::min<std::int64_t>(kernel[z_axis], 3) ||
      (extent[y_axis] == 1 && extent[z_axis] > 1 && kernel[y_axis] <= kernel[z_axis])) {
    std::swap(order_[z_axis], order_[y_axis]);
  }
  for (Triple* values : {&problem_.input, &problem_.output, &problem_.kernel, &problem_.lead}) {
    *values = turned(*values);
  }
  const std::int64_t depth = problem_.output[z_axis];
  z_is_batch_ = problem_.batch == 1 && problem_.kernel[z_axis] == 1 && depth <= most_channels &&
                depth <= problem_.input[z_axis];
  if (z_is_batch_) {
    problem_.batch = depth;
    problem_.input[z_axis] = problem_.output[z_axis] = 1;
  }
}

Triple Orientation::turned(const Triple& values) const {
  return {values[order_[0]], values[order_[1]], values[order_[2]]};
}

void Orientation::turn(Taps taps, double* result) const {
  const Triple strides = turned(tap_strides_);
  for (std::int64_t z = 0; z < problem_.kernel[z_axis]; ++z) {
    for (std::int64_t y = 0; y < problem_.kernel[y_axis]; ++y) {
      for (std::int64_t x = 0; x < problem_.kernel[x_axis]; ++x) {
        *result++ = taps[z * strides[z_axis] + y * strides[y_axis] + x * strides[x_axis]];
      }
    }
  }
}

Factors Orientation::turned(const Factors& factors) const {
  return balanced({factors[order_[0]], factors[order_[1]], factors[order_[2]]});
}

Operands Orientation::turned(Operands operands) const {
  for (Operand* operand :
       {&operands.input, &operands.output, &operands.others.front(), &operands.others.back()}) {
    operand->strides = turned(operand->strides);
    if (z_is_batch_) operand->batch_stride = operand->strides[z_axis];
  }
  if (z_is_batch_) operands.batch *= problem_.batch;
  return operands;
}

}  // namespace faltung::convolution::cpu
