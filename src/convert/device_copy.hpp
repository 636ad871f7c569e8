#pragma once

#include "runtime/accelerator.hpp"

namespace faltung {

/// Queues a copy between two views of one shape and type on one device. On the CPU it is done on return.
void enqueue_copy(const ConstView& source, const View& destination, Stream stream = {});

/// Refuses a view of device memory whose elements are not aligned to their size, which kernels cannot read.
void require_aligned(const ConstView& view);

}  // namespace faltung
