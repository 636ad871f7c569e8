#pragma once

#include <memory>

#include "ops/deconvolve/request.hpp"
#include "ops/deconvolve/stopping.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::deconvolution {

/// The dense arrays of the iterations. The first two have the window's shape, and the others the estimate's.
struct Arrays {
  View samples;
  View ratio;
  View estimate;
  View lookahead;  ///< The estimate, carried on by its momentum.
  View factor;     ///< One over the share of each voxel's light that reaches the samples.
};

struct Variation {
  double inverse_weight = 0;
  /// For each axis, the square of the finest spacing over its own, or 0 if it has one voxel.
  std::array<double, 3> stiffness{};
};

/// The passes over arrays that are no part of a convolution. All but `survey` only queue their work.
class Steps {
 public:
  virtual ~Steps() = default;

  /// `image` has three axes, and any strides.
  [[nodiscard]] virtual SampleTotals survey(const ConstView& image, double background, Stream stream) = 0;

  /// Makes the ratio 1 where the sample is finite and else 0, and the last three arrays 1.
  virtual void weigh(const Arrays& arrays, Stream stream) = 0;

  /// Takes the factor from the estimate, which is 1 more than each share, and starts from `first`.
  virtual void begin(const Arrays& arrays, double first, Stream stream) = 0;

  /// Writes `value` to a lattice in the samples or the ratio. Unless `taken` has no base, what was there goes
  /// to it, in the real type.
  virtual void exchange(const View& array, const Lattice& lattice, double value, const Address& taken,
                        Stream stream) = 0;

  /// One step down the total variation.
  virtual void smooth(const ConstView& from, const View& to, const Variation& variation, Stream stream) = 0;
};

namespace cpu {
[[nodiscard]] std::unique_ptr<Steps> make_steps(ElementType real_type);
}

namespace gpu {
[[nodiscard]] std::unique_ptr<Steps> make_steps(ElementType real_type, const Accelerator& device);
}

[[nodiscard]] inline std::unique_ptr<Steps> make_steps(ElementType real_type, const Device& device) {
  return device.memory == Memory::host ? cpu::make_steps(real_type)
                                       : gpu::make_steps(real_type, as_accelerator(device));
}

}  // namespace faltung::deconvolution
