#pragma once

/// Convolving a picture that has alpha. With a for a pixel's share of the greatest alpha, c for a colour, and
/// * for the convolution, three sums are taken: P = k * (a c), A = k * a and T = k * (1 - a).
///
/// A blur gives the alpha A / (A + T), in which the outside has no part, and the colour P over that alpha.
/// Any other kernel leaves alpha as it is. It sees the centre's colour c0 through whatever is transparent,
/// which gives P + c0 T. Either way a hidden colour reaches no other pixel, and an opaque picture gives k *
/// c.

#include "convolve/plans.hpp"
#include "files/samples.hpp"

namespace faltung::cli {

/// What decides how a kernel treats brightness and alpha.
struct KernelTraits {
  double sum = 0;
  double magnitude = 0;  ///< The sum of the taps' magnitudes.
  bool is_blur = true;   ///< No tap is negative, and some are positive.
};

/// Of the real parts of each kernel.
[[nodiscard]] std::vector<KernelTraits> traits_of(const Filter& filter);

class AlphaTerms {
 public:
  /// Reads the alpha. The filter's fill value is taken over, and becomes 0. Its device may become the CPU,
  /// and its stack may gain an axis.
  AlphaTerms(Samples& samples, const io::ImageHeader& result, Filter& filter);

  /// Of what is convolved. Where alpha varies, that has one more axis for the terms of the sums.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] ElementType type() const;
  void read(const Shape& start, const View& destination) const;

  /// Writes the result's samples for the box of sums that begins at `start`.
  void finish(const Shape& start, const ConstView& sums, const convolution::tiled::BoxWriter& write) const;

 private:
  struct Pixels;

  [[nodiscard]] std::vector<double> nearest(Box box) const;
  [[nodiscard]] std::vector<double> alpha_of(Box box) const;
  [[nodiscard]] Pixels pixels_of(const Box& box) const;
  [[nodiscard]] const KernelTraits& kernel_at(const Shape& output) const;
  [[nodiscard]] Box centres_of(const Box& outputs) const;
  [[nodiscard]] Array with_alpha_kept(const Box& box, const ConstView& sums) const;
  [[nodiscard]] Array from_terms(const Box& box, const ConstView& sums) const;

  Samples& samples_;
  const io::ImageHeader& result_;
  std::size_t axis_;  ///< Of the image.
  Shape stack_;       ///< How many kernels lie along each axis of the result.
  std::vector<KernelTraits> kernels_;
  bool has_rim_ = false;
  double opaque_ = 0;
  double fill_ = 0;
  bool has_terms_ = false;
};

}  // namespace faltung::cli
