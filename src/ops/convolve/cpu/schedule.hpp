#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

#include "ops/convolve/problem.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::convolution::cpu {

/// One tile or one pair of blocks of one item.
struct Job {
  std::int64_t item = 0;
  std::int64_t part = 0;
  std::int64_t kernel = 0;
  /// In a bank, the same for all jobs of a run that read the same samples.
  std::optional<std::int64_t> source = {};
};

/// Neighbouring jobs share what they can. A bank's kernels take turns on each part, and so do items that
/// alternate in memory. Otherwise all the jobs of one kernel follow each other.
inline Job job_at(std::int64_t index, const Operands& operands, std::int64_t parts) {
  const auto [count, first, step] = operands.stack;
  const Operand& input = operands.input;
  const std::int64_t rounds = operands.batch / count;
  Job job;
  if (count > 1 && input.batch_stride == 0) {
    const std::int64_t source = index / count;
    job = {.item = source / parts * count + index % count, .part = source % parts, .source = source};
  } else if (std::abs(input.batch_stride) < std::abs(input.strides[x_axis])) {
    job = {.item = index % operands.batch, .part = index / operands.batch};
  } else {
    const std::int64_t turn = index / parts;
    job = {.item = turn % rounds * count + turn / rounds, .part = index % parts};
  }
  job.kernel = first + job.item % count * step;
  return job;
}

/// The samples that a thread loaded last. They are forgotten before each run.
class LastSource {
 public:
  void forget() { source_.reset(); }

  /// Whether the job finds its samples loaded. If not, it must load them.
  [[nodiscard]] bool serves(const Job& job) {
    return std::exchange(source_, job.source) == job.source && job.source;
  }

 private:
  std::optional<std::int64_t> source_;
};

}  // namespace faltung::convolution::cpu
