#pragma once

#include "memory/scaling.hpp"
#include "runtime/accelerator.hpp"

namespace faltung {

/// Queues a copy between two views of one shape on one device, with the values of `convert_on_host`. On the
/// CPU it is done on return.
void enqueue_copy(const ConstView& source, const View& destination, Stream stream = {},
                  const Scaling& scaling = {});

/// Refuses a view of device memory whose elements are not aligned to their size, which kernels cannot read.
void require_aligned(const ConstView& view);

}  // namespace faltung
