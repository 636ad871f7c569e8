#pragma once

#include <cstdint>
#include <vector>

#include "ops/convolve/problem.hpp"

namespace faltung::bench {

/// Float64 sums for a few thousand outputs of a `same` convolution: corners, edges and interior. They lie in
/// a few rows, so that checking a result brings little of it to the host.
class SpotCheck {
 public:
  /// Dense host arrays of up to three axes: a float32 image and a float64 kernel.
  SpotCheck(const ConstView& image, const ConstView& kernel, Boundary boundary);

  struct Verdict {
    double relative_error = 0;  ///< In the L2 norm, beyond the rounding to an integer type.
    bool passed = false;
  };

  /// `out` is dense, on any device.
  [[nodiscard]] Verdict judge(const ConstView& out) const;

 private:
  struct Row {
    std::int64_t first_element = 0;
    std::vector<std::int64_t> columns;
    std::vector<double> exact;
  };

  std::vector<Row> rows_;
  double bound_scale_ = 0;  ///< |k|_1 |x|_2, with x taken at the sampled outputs.
};

}  // namespace faltung::bench
