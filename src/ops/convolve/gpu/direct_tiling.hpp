#pragma once

#include <optional>

#include "ops/convolve/gpu/pieces.hpp"

namespace faltung::convolution::gpu {

/// The recipes of kernels/convolve/parts/direct_tile.cl, which the direct and texture methods share.
[[nodiscard]] std::vector<Recipe> direct_recipes(const Problem& problem, const Device& device);

[[nodiscard]] ProgramSource direct_program(std::string entry, const Problem& problem,
                                           const Parameters& parameters, const Limits& limits);

/// The direct kernel with its taps, ready for any source of samples.
class DirectLaunch {
 public:
  DirectLaunch(const ProgramSource& program, const Problem& problem, const Accelerator& device);

  void set_taps(const TapStack& taps, Stream stream);

  /// `source` is the input's memory or a texture over it, in which the first sample lies `offset` bytes on.
  void operator()(Argument source, std::int64_t offset, const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const {
    return geometry_.margins().bytes + taps_.bytes + (patches_ ? patches_->values().bytes : 0);
  }

 private:
  Problem problem_;
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  bool taps_are_arguments_;
  RealBytes tap_arguments_;
  RealBytes tap_sum_;
  RealBytes fill_;
  Buffer taps_;
  std::optional<CutTaps> patches_;  ///< Where there are several.
};

}  // namespace faltung::convolution::gpu
