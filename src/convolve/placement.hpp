#pragma once

#include <string>

#include "convolve/reduction.hpp"
#include "runtime/device.hpp"

namespace faltung {

struct Placement {
  const Device* device = nullptr;
  /// A line for each device that was weighed, if there was a choice.
  std::string reasoning;
};

/// The device that the options name, or else where the image lives, or for an image on the host the device
/// that finishes first. Throws if the method cannot serve there.
[[nodiscard]] Placement place(const Reduction& reduction, const Device& home,
                              const ConvolutionOptions& options);

}  // namespace faltung
