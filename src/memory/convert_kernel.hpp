#pragma once

#include "memory/scaling.hpp"
#include "runtime/accelerator.hpp"

namespace faltung {

/// Queues kernels/memory/convert.cl between two aligned views of one shape, which is not empty. The values
/// are those of `convert_on_host`.
void launch_convert(const Accelerator& device, const ConstView& source, const View& destination,
                    const Scaling& scaling, Stream stream);

}  // namespace faltung
