#include "runtime/opencl/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "runtime/nvidia.hpp"

namespace faltung::opencl {
namespace {

constexpr long first_tried_nvidia_driver = 580;

long major_version_of_driver(const Api& api, cl_device_id device) {
  return std::strtol(api.device_text(device, CL_DRIVER_VERSION).c_str(), nullptr, 10);
}

/// Whether the project's whole suite has run on the driver.
bool is_tried(const Api& api, cl_device_id device, const DeviceInfo& info, int capability) {
  const std::string driver = api.device_text(device, CL_DRIVER_VERSION);
  if (info.driver.find("PoCL") != std::string::npos)
    return !info.is_gpu && (driver == "3.1" || driver.starts_with("3.1+"));
  if (capability != 0) return major_version_of_driver(api, device) >= first_tried_nvidia_driver;
  return driver == "Oclgrind 21.10";
}

/// NVIDIA's driver reports 48 KiB for every card, but on sm_90 builds and runs kernels with more. That is
/// outside the standard, so it is not asked of drivers older than the first that was tried.
std::int64_t shared_bytes_of(const Api& api, cl_device_id device, int capability) {
  if (capability == 90 && major_version_of_driver(api, device) >= first_tried_nvidia_driver) return 128 << 10;
  // NVIDIA's compiler adds a few bytes of its own to what a kernel declares.
  const int reserved = capability == 0 ? 0 : 64;
  return static_cast<std::int64_t>(api.device_value<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)) - reserved;
}

/// Groups have one dimension, which may have a lower limit than a whole group.
std::int64_t group_size_of(const Api& api, cl_device_id device) {
  const auto whole = api.device_value<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  std::vector sides(std::max(api.device_value<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 1U),
                    whole);
  api.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides.size() * sizeof whole, sides.data(),
                      nullptr);
  return static_cast<std::int64_t>(std::min(whole, sides.front()));
}

/// 90 for sm_90, and 0 for other makers' devices.
int nvidia_capability(const Api& api, cl_device_id device) {
  if (api.device_text(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") ==
      std::string::npos) {
    return 0;
  }
  return static_cast<int>(10 * api.device_value<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                          api.device_value<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

/// OpenCL reports neither lanes nor bandwidth, so these are typical proportions.
Rates guess_rates(const DeviceInfo& info, double hertz, int capability) {
  const int lanes = capability != 0 ? nvidia_lanes_per_unit(capability) : info.is_gpu ? 64 : 1;
  const double fmas = hertz * info.compute_units * lanes;
  const bool balanced = is_nvidia_data_centre_chip(capability) || !info.is_gpu;
  return {.memory_bytes = fmas / (!info.is_gpu ? 1
                                  : balanced   ? 11.3
                                               : 25),
          .float32_fmas = fmas,
          .float64_fmas = fmas / (balanced ? 2 : 32),
          .is_float64_guessed = info.is_gpu && info.has_float64 && capability == 0};
}

}  // namespace

std::optional<std::string> objection_to(const Api& api, cl_device_id device) {
  const auto is = [&](cl_device_info what) { return api.device_value<cl_bool>(device, what) != CL_FALSE; };
  const auto text = [&](cl_device_info what) { return api.device_text(device, what); };
  if (!is(CL_DEVICE_AVAILABLE)) return "is not available";
  if (!is(CL_DEVICE_COMPILER_AVAILABLE)) return "has no compiler";
  if (!is(CL_DEVICE_ENDIAN_LITTLE)) return "is big-endian";
  // The standard fixes how both texts start.
  if (text(CL_DEVICE_VERSION) < "OpenCL 1.2" || text(CL_DEVICE_OPENCL_C_VERSION) < "OpenCL C 1.2")
    return "predates OpenCL 1.2";
  if (text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
      text(CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
    return "has no 64-bit integers";
  return std::nullopt;
}

std::optional<std::string> known_defect(const Api& api, cl_device_id device) {
  auto* const platform = api.device_value<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto name = query<std::array<char, 16>>(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  // It aborts as it compiles convolve/bands. On llvmpipe, an array in a structure that is an argument also
  // reads as zeros or crashes it, unless the index is a constant.
  if (std::string_view(name.data(), name.size()).starts_with("rusticl") &&
      major_version_of_driver(api, device) == 22)
    return "the rusticl of Mesa 22 crashes on some kernels and miscompiles others";
  return std::nullopt;
}

Device describe(const Api& api, cl_device_id device) {
  const auto size = [&](cl_device_info what) {
    return static_cast<std::int64_t>(api.device_value<std::size_t>(device, what));
  };
  const auto bytes = [&](cl_device_info what) {
    return static_cast<std::int64_t>(api.device_value<cl_ulong>(device, what));
  };
  const auto type = api.device_value<cl_device_type>(device, CL_DEVICE_TYPE);
  const int capability = nvidia_capability(api, device);
  const DeviceInfo info{
      .id = {},
      .name = api.device_text(device, CL_DEVICE_NAME),
      .driver = fmt::format("{}, driver {}", api.device_text(device, CL_DEVICE_VERSION),
                            api.device_text(device, CL_DRIVER_VERSION)),
      // A simulator claims every type at once.
      .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0 && (type & CL_DEVICE_TYPE_CPU) == 0,
      .has_float64 = api.device_value<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
      .has_textures = api.device_value<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != 0,
      .compute_units = static_cast<int>(api.device_value<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE)};
  const bool is_intel_gpu = info.is_gpu && api.device_value<cl_uint>(device, CL_DEVICE_VENDOR_ID) == 0x8086;
  const double hertz = 1e6 * std::max(api.device_value<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 1U);
  return {.memory = Memory::opencl,
          .info = info,
          .architecture = capability != 0 ? fmt::format("sm_{}", capability) : info.name,
          .limits = {.shared_bytes = shared_bytes_of(api, device, capability),
                     .group_size = group_size_of(api, device),
                     .argument_bytes = size(CL_DEVICE_MAX_PARAMETER_SIZE),
                     .allocation_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                     .texture_elements = size(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE),
                     .thread_registers = is_intel_gpu ? intel_thread_registers : Limits().thread_registers,
                     .unit_shared_bytes = capability == 90 ? 228 << 10 : 0},
          .rates = guess_rates(info, hertz, capability),
          .capabilities = {.starts_groups_in_order = capability != 0 && nvidia_starts_groups_in_order,
                           .textures_hold_memory = true},
          .has_untried_driver = !is_tried(api, device, info, capability)};
}

}  // namespace faltung::opencl
