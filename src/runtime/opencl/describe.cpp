#include "runtime/opencl/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/nvidia.hpp"

namespace faltung::opencl {
namespace {

/// NVIDIA's driver reports 48 KiB for every card, but on sm_90 builds and runs kernels with this much.
constexpr std::int64_t hopper_shared_bytes = 128 << 10;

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
          .float64_fmas = fmas / (balanced ? 2 : 32)};
}

}  // namespace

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
  const double hertz = 1e6 * std::max(api.device_value<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 1U);
  return {.memory = Memory::opencl,
          .info = info,
          .architecture = capability != 0 ? fmt::format("sm_{}", capability) : info.name,
          .limits = {.shared_bytes = capability == 90 ? hopper_shared_bytes : bytes(CL_DEVICE_LOCAL_MEM_SIZE),
                     .group_size = size(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                     .argument_bytes = size(CL_DEVICE_MAX_PARAMETER_SIZE),
                     .allocation_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                     .texture_elements = size(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)},
          .rates = guess_rates(info, hertz, capability)};
}

}  // namespace faltung::opencl
