#pragma once

#include "runtime/device.hpp"
#include "runtime/opencl/api.hpp"

namespace faltung::opencl {

/// Everything about a device but its id.
[[nodiscard]] Device describe(const Api& api, cl_device_id device);

}  // namespace faltung::opencl
