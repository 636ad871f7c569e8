#pragma once

#include <functional>

#include "memory/stage.hpp"
#include "ops/convolve/reduction.hpp"

namespace faltung::convolution {

/// Calls `work` with the two views as the device needs them. Where the items of a batch alternate in memory
/// and are many, a GPU would fetch a whole sector for each sample. It then works on copies, in which each
/// item's samples lie together.
void with_gathered_items(Stage::Call& call, const Device& device, const Reduction& reduction,
                         const ConstView& image, const View& out,
                         const std::function<void(const ConstView&, const View&)>& work);

}  // namespace faltung::convolution
