#pragma once

#include <cstdint>

#include "ops/convolve/problem.hpp"

namespace faltung::convolution::cpu {

/// Items whose elements alternate in dense rows, and which the direct method sums together as one.
struct Channels {
  std::int64_t count = 1;
  bool have_own_kernels = false;  ///< They lie along the stack.
  Operands images;                ///< Each item is the first channel of an image.
};

/// The most channels that scratch memory has room for.
[[nodiscard]] std::int64_t room_for_channels(const Problem& problem);

/// A vector of `lanes` must hold every channel if each has its own kernel.
[[nodiscard]] Channels channels_of(const Problem& problem, const Operands& operands, std::int64_t lanes);

}  // namespace faltung::convolution::cpu
