#pragma once

#include <cstdint>
#include <cstdlib>

#include "ops/convolve/problem.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::convolution::cpu {

struct Job {
  std::int64_t item;
  std::int64_t part;
};

/// Where the items of a batch alternate in memory they take turns, and so find their samples in the cache.
inline Job job_at(std::int64_t index, const Operands& operands, std::int64_t parts) {
  if (std::abs(operands.input.batch_stride) < std::abs(operands.input.strides[x_axis])) {
    return {index % operands.batch, index / operands.batch};
  }
  return {index / parts, index % parts};
}

}  // namespace faltung::convolution::cpu
