#pragma once

// Probes are a few small boxes of samples, placed so that every output's window holds a whole one. The
// faintest probe of a block therefore bounds the largest sample of each of its windows from below, at the
// cost of reading a small share of the block.
//
// A probe's level is its second largest magnitude, so that lone stars do not vouch for the sky between them.
// In a probe of under `fewest_to_skip_peak` samples it is the largest.

#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

constexpr std::int64_t fewest_to_skip_peak = 4;

/// Samples of the input along one axis.
struct ProbeSpan {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Probes lie inside the input, whatever the boundary. Those at its ends are as short as the windows reach
/// in.
struct ProbeAxis {
  std::int64_t length = 1;
  std::int64_t spacing = 1;
  std::int64_t first_length = 1;
  std::int64_t last_length = 1;
};

[[nodiscard]] std::array<ProbeAxis, 3> probe_axes(const Problem& problem);

/// The taps that lie over the input for all outputs on one side of it.
[[nodiscard]] ProbeSpan taps_over_input(const Problem& problem, std::size_t axis, bool at_end);

/// The probes along one axis for a run of outputs.
class ProbeLine {
 public:
  ProbeLine(const Problem& problem, const ProbeAxis& probes, std::size_t axis, std::int64_t first_output,
            std::int64_t outputs);

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] ProbeSpan operator[](std::int64_t index) const {
    if (index == size_ - 1) return last_;
    return {begin_ + index * probes_.spacing,
            index == 0 && begin_ == 0 ? probes_.first_length : probes_.length};
  }

  /// Whether some window reaches outside the input.
  [[nodiscard]] bool is_clipped() const { return is_clipped_; }

 private:
  ProbeAxis probes_;
  std::int64_t begin_;
  std::int64_t size_;
  ProbeSpan last_;
  bool is_clipped_;
};

/// A block's probes are the product of its three lines.
struct Probes {
  /// Without taps, the weights are 0.
  Probes(const Problem& problem, Taps taps);

  std::array<ProbeAxis, 3> axes;

  /// The products in any window have magnitudes that sum to at least this times the kernel's 1-norm and the
  /// faintest probe's level. Where that clears the noise floor, no zero or sign is in doubt and nothing need
  /// be flushed. The first holds for blocks with no clipped line, and the second for all.
  double inner_weight = 0;
  double edge_weight = 0;
};

}  // namespace faltung::convolution
