#pragma once

#include "faltung/device.hpp"

namespace faltung::python {

/// Refuses if use of the default stream, as in planning, would end a capture. `view` lies on the device.
void require_default_stream(const ConstView& view);

/// Makes later work on the stream `second` follow what is queued on `first`. `view` lies on their device.
/// Does nothing, and returns false, if either is being captured.
bool order_streams(const ConstView& view, Stream first, Stream second);

}  // namespace faltung::python
