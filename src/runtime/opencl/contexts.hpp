#pragma once

// A device in a caller's context lives as long as a plan, an array or a call holds it, and no longer, so
// that the context's reference count returns to what it was.

#include "runtime/opencl/opencl_device.hpp"

namespace faltung::opencl {

/// The device of a buffer's context that `id` names, or else that of `stream`, or else the lowest-numbered.
[[nodiscard]] std::shared_ptr<const Device> hold_device_at(const Address& address, std::string_view id,
                                                           Stream stream);

[[nodiscard]] std::shared_ptr<const Device> device_of_queue(cl_command_queue queue);

/// Refuses a queue of another context or device, and the default stream for a caller's context.
void require_queue_of(const OpenclDevice& device, Stream stream);

}  // namespace faltung::opencl
