#pragma once

#include "core/triple.hpp"
#include "faltung/deconvolve.hpp"

namespace faltung::deconvolution {

/// A box of one image, along z, y and x.
struct Region {
  Triple start{0, 0, 0};
  Triple extents{1, 1, 1};

  bool operator==(const Region&) const = default;
};

/// One image of the result.
struct Item {
  std::int64_t image = 0;  ///< In the batch.
  std::int64_t psf = 0;    ///< In the stack.
  Shape input_start;
  Shape output_start;
};

/// A call's arguments, checked, and reduced to a list of images of three axes.
struct Request {
  Request(const ConstView& image, const ConstView& psf, DeconvolutionOptions given);

  [[nodiscard]] std::int64_t items() const;
  [[nodiscard]] Item item(std::int64_t index) const;

  /// A region's start or extents, put in their places among those of the input or the output.
  [[nodiscard]] Shape spread(const Triple& values, Shape others) const;
  /// A region of the image that begins at `start` in a view with the input's or the output's axes.
  [[nodiscard]] View part_of(const ConstView& view, const Shape& start, const Region& region) const;

  DeconvolutionOptions options;  ///< With `axes` given, and counted from the end.
  Shape input_shape;
  Shape psf_shape;
  Shape output_shape;
  Triple extents{1, 1, 1};
  std::int64_t images = 1;
  std::int64_t psfs = 1;
  ElementType input_type;
  ElementType sample_type;  ///< In which the iterations read the samples.
  ElementType real_type;

 private:
  void broadcast();
  [[nodiscard]] bool is_batch_axis(int from_end) const;

  Shape stack_;  ///< The stack's extent along each axis of the output.
};

void require_iterations(std::int64_t iterations);

}  // namespace faltung::deconvolution
