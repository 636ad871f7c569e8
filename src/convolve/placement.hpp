#pragma once

#include "convolve/reduction.hpp"
#include "plan/device_choice.hpp"

namespace faltung {

/// `choose_device` for a convolution. Throws if the method cannot serve there.
[[nodiscard]] DeviceChoice place(const Reduction& reduction, const Device& home,
                                 const ConvolutionOptions& options);

}  // namespace faltung
