#pragma once

#include <optional>

#include "runtime/device.hpp"
#include "runtime/opencl/api.hpp"

namespace faltung::opencl {

/// Intel's GPUs have 128 for each lane at their narrowest SIMD width, but keep a kernel's arguments in them
/// too.
constexpr std::int64_t intel_thread_registers = 112;

/// Why the kernels cannot run on a device, as the rest of a sentence that starts with its name.
[[nodiscard]] std::optional<std::string> objection_to(const Api& api, cl_device_id device);

/// What is wrong with a driver that crashes the process, which no known-answer test could report.
[[nodiscard]] std::optional<std::string> known_defect(const Api& api, cl_device_id device);

/// Everything about a device but its id.
[[nodiscard]] Device describe(const Api& api, cl_device_id device);

}  // namespace faltung::opencl
