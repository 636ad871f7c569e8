#pragma once

// A device in a caller's context lives as long as a plan, an array or a call holds it, and no longer, so
// that the context's reference count returns to what it was.

#include "runtime/opencl/opencl_device.hpp"

namespace faltung::opencl {

/// The device of a buffer's context that is `preferred`, which may be null, or else the lowest-numbered one.
[[nodiscard]] std::shared_ptr<const Device> device_of_buffer(cl_mem buffer, cl_device_id preferred);

[[nodiscard]] std::shared_ptr<const Device> device_of_queue(cl_command_queue queue);

/// The device of a queue, or the one that it is a part of.
[[nodiscard]] cl_device_id root_of(cl_command_queue queue);

/// Refuses a queue of another context or device, and the default stream for a caller's context.
void require_queue_of(const OpenclDevice& device, Stream stream);

}  // namespace faltung::opencl
