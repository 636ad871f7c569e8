#pragma once

#include "faltung/deconvolve.hpp"

namespace faltung::deconvolution {

/// Fills `box`, a view of host memory with the image's type, with the part of the image that begins at
/// `start`.
using BoxReader = std::function<void(const Shape& start, const View& box)>;
/// Takes the box of the output that begins at `start`.
using BoxWriter = std::function<void(const Shape& start, const ConstView& box)>;

/// A plan for an image that is in no memory, such as a file's. Its pattern is of host memory.
class StreamedPlan : public DeconvolutionPlan {
 public:
  /// Room for one box in either direction counts against the memory limit.
  StreamedPlan(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options);

  using DeconvolutionPlan::find_iterations;
  using DeconvolutionPlan::run;

  /// Boxes are dense, have all axes, and lie in one image of the batch. Each sample is read two or more
  /// times, and written once. The images are written in C order, and so are the tiles of each. All calls are
  /// made on this thread.
  void run(const BoxReader& read, const BoxWriter& write);
  void find_iterations(const BoxReader& read);

  /// Whether each image takes several boxes.
  [[nodiscard]] bool is_tiled() const;
};

}  // namespace faltung::deconvolution
