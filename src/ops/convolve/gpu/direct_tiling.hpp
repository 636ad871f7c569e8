#pragma once

#include "ops/convolve/gpu/frame.hpp"

namespace faltung::convolution::gpu {

/// The recipes of kernels/convolve/parts/direct_tile.cl, which the direct and texture methods share.
[[nodiscard]] std::vector<Recipe> direct_recipes(const Problem& problem, const Device& device);

[[nodiscard]] ProgramSource direct_program(std::string entry, const Problem& problem,
                                           const Parameters& parameters, const Limits& limits);

/// The direct kernel with its taps, ready for any source of samples.
class DirectLaunch {
 public:
  DirectLaunch(const ProgramSource& program, const Problem& problem, Taps taps, const Accelerator& device);

  /// `source` is the input's memory or a texture over it, in which the first sample lies `offset` bytes on.
  void operator()(Argument source, std::int64_t offset, const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const { return geometry_.margins().bytes + stored_taps_.bytes; }

 private:
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  RealBytes tap_arguments_;
  Buffer stored_taps_;
  RealBytes tap_sum_;
};

}  // namespace faltung::convolution::gpu
