#pragma once

#include "convolve/gpu/frame.hpp"

namespace faltung {

/// The recipes of kernels/group/direct_tile.cl, which the direct and texture methods share.
[[nodiscard]] std::vector<Recipe> direct_recipes(const Problem& problem, const Device& device);

[[nodiscard]] ProgramSource direct_program(std::string entry, const Problem& problem,
                                           const Parameters& parameters);

/// The direct kernel with its taps, ready for any source of samples.
class DirectLaunch {
 public:
  DirectLaunch(const ProgramSource& program, const Problem& problem, Taps taps, const Accelerator& device);

  /// The input's offset is from the start of `source`, which is an address or a texture.
  void operator()(Argument source, const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const { return geometry_.margins().bytes + stored_taps_.bytes; }

 private:
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  RealBytes tap_arguments_;
  Buffer stored_taps_;
};

}  // namespace faltung
