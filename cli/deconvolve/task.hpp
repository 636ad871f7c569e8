#pragma once

#include "deconvolve/psf_argument.hpp"
#include "faltung/deconvolve.hpp"

namespace faltung::cli {

/// All that a plan for one of a command's images is made from.
struct Task {
  /// Each channel gets a PSF, and so a number of iterations, of its own.
  Task(const io::ImageHeader& image, const PsfArgument& argument, DeconvolutionOptions given);

  [[nodiscard]] bool has_plan_of(const Task& other) const;

  ElementType type;
  Shape shape;  ///< Without alpha, which is no light.
  GivenPsf psf;
  DeconvolutionOptions options;
};

}  // namespace faltung::cli
