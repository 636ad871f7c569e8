#pragma once

// The part of the CUDA driver API that faltung uses, declared here so that a build needs no CUDA toolkit.
// tests/runtime compares it with cuda.h.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUmod_st;
struct CUstream_st;
struct CUuserObject_st;

namespace faltung::cuda {

using Result = int;
using Pointer = unsigned long long;
using TextureObject = unsigned long long;
using Allocation = unsigned long long;
using Uuid = std::array<unsigned char, 16>;

constexpr int api_version = 12000;
constexpr Result out_of_memory = 2;
constexpr Result not_ready = 600;
constexpr Result implicit_capture = 906;

enum class Attribute {
  max_threads_per_block = 1,
  warp_size = 10,
  clock_kilohertz = 13,
  texture_alignment = 14,
  multiprocessor_count = 16,
  memory_clock_kilohertz = 36,
  memory_bus_bits = 37,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  max_registers_per_multiprocessor = 82,
  float32_to_float64_ratio = 87,
  max_shared_bytes_per_block = 97,
};

constexpr int function_max_dynamic_shared_bytes = 8;
constexpr int pointer_device_ordinal = 9;
constexpr int linear_resource = 2;
constexpr unsigned read_as_integer = 1;
constexpr unsigned non_blocking_stream = 1;
constexpr int not_capturing = 0;
constexpr int capturing = 1;
constexpr int relaxed_capture = 2;
constexpr unsigned no_destructor_sync = 1;
constexpr unsigned move_reference = 1;
constexpr unsigned event_without_timing = 2;

enum class TexelFormat { uint8 = 0x01, uint16 = 0x02, uint32 = 0x03 };

struct LinearResource {
  int type = linear_resource;
  Pointer pointer = 0;
  TexelFormat format{};
  unsigned channels = 0;
  std::size_t bytes = 0;
  std::array<int, 28> reserved{};
};

struct TextureSettings {
  std::array<int, 3> address_modes{};
  int filter_mode = 0;
  unsigned flags = read_as_integer;
  std::array<int, 21> reserved{};
};

constexpr int pinned_allocation = 1;
constexpr int file_descriptor_handle = 1;
constexpr int device_location = 1;
constexpr int read_write_access = 3;
constexpr int minimum_granularity = 0;

struct Location {
  int type = device_location;
  int ordinal = 0;
};

struct AllocationProperties {
  int type = pinned_allocation;
  int handle_types = file_descriptor_handle;
  Location location{};
  std::array<std::uint64_t, 2> reserved{};
};

struct AccessRights {
  Location location{};
  int flags = read_write_access;
};

constexpr int programmatic_serialization = 6;

struct LaunchAttribute {
  int id = programmatic_serialization;
  alignas(8) std::array<int, 16> value{1};
};

struct LaunchConfiguration {
  std::array<unsigned, 3> groups;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  CUstream_st* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

// clang-format off
#define FALTUNG_CUDA_FUNCTIONS(X)                                                                           \
  X(cuInit, unsigned)                                                                                       \
  X(cuGetErrorString, Result, const char**)                                                                 \
  X(cuDeviceGetCount, int*)                                                                                 \
  X(cuDeviceGet, int*, int)                                                                                 \
  X(cuDeviceGetName, char*, int, int)                                                                       \
  X(cuDeviceGetUuid, Uuid*, int)                                                                            \
  X(cuDeviceGetAttribute, int*, Attribute, int)                                                             \
  X(cuDeviceTotalMem, std::size_t*, int)                                                                    \
  X(cuDeviceGetTexture1DLinearMaxWidth, std::size_t*, TexelFormat, unsigned, int)                           \
  X(cuDevicePrimaryCtxRetain, CUctx_st**, int)                                                              \
  X(cuDevicePrimaryCtxGetState, int, unsigned*, int*)                                                       \
  X(cuCtxPushCurrent, CUctx_st*)                                                                            \
  X(cuCtxPopCurrent, CUctx_st**)                                                                            \
  X(cuCtxSynchronize)                                                                                       \
  X(cuMemAlloc, Pointer*, std::size_t)                                                                      \
  X(cuMemFree, Pointer)                                                                                     \
  X(cuMemHostAlloc, void**, std::size_t, unsigned)                                                          \
  X(cuMemFreeHost, void*)                                                                                   \
  X(cuMemGetAllocationGranularity, std::size_t*, const AllocationProperties*, int)                          \
  X(cuMemCreate, Allocation*, std::size_t, const AllocationProperties*, std::uint64_t)                      \
  X(cuMemRelease, Allocation)                                                                               \
  X(cuMemAddressReserve, Pointer*, std::size_t, std::size_t, Pointer, std::uint64_t)                        \
  X(cuMemAddressFree, Pointer, std::size_t)                                                                 \
  X(cuMemMap, Pointer, std::size_t, std::size_t, Allocation, std::uint64_t)                                 \
  X(cuMemUnmap, Pointer, std::size_t)                                                                       \
  X(cuMemSetAccess, Pointer, std::size_t, const AccessRights*, std::size_t)                                 \
  X(cuMemExportToShareableHandle, void*, Allocation, int, std::uint64_t)                                    \
  X(cuMemcpyHtoDAsync, Pointer, const void*, std::size_t, CUstream_st*)                                     \
  X(cuMemcpyDtoHAsync, void*, Pointer, std::size_t, CUstream_st*)                                           \
  X(cuMemcpyDtoDAsync, Pointer, Pointer, std::size_t, CUstream_st*)                                         \
  X(cuPointerGetAttribute, void*, int, Pointer)                                                             \
  X(cuStreamCreate, CUstream_st**, unsigned)                                                                \
  X(cuStreamDestroy, CUstream_st*)                                                                          \
  X(cuStreamSynchronize, CUstream_st*)                                                                      \
  X(cuStreamIsCapturing, CUstream_st*, int*)                                                                \
  X(cuStreamWaitEvent, CUstream_st*, CUevent_st*, unsigned)                                                 \
  X(cuThreadExchangeStreamCaptureMode, int*)                                                                \
  X(cuUserObjectCreate, CUuserObject_st**, void*, void (*)(void*), unsigned, unsigned)                      \
  X(cuUserObjectRelease, CUuserObject_st*, unsigned)                                                        \
  X(cuGraphRetainUserObject, CUgraph_st*, CUuserObject_st*, unsigned, unsigned)                             \
  X(cuEventCreate, CUevent_st**, unsigned)                                                                  \
  X(cuEventDestroy, CUevent_st*)                                                                            \
  X(cuEventRecord, CUevent_st*, CUstream_st*)                                                               \
  X(cuEventQuery, CUevent_st*)                                                                              \
  X(cuModuleLoadData, CUmod_st**, const void*)                                                              \
  X(cuModuleUnload, CUmod_st*)                                                                              \
  X(cuModuleGetFunction, CUfunc_st**, CUmod_st*, const char*)                                               \
  X(cuFuncSetAttribute, CUfunc_st*, int, int)                                                               \
  X(cuLaunchKernelEx, const LaunchConfiguration*, CUfunc_st*, void**, void**)                               \
  X(cuLaunchKernel, CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,       \
    CUstream_st*, void**, void**)                                                                           \
  X(cuTexObjectCreate, TextureObject*, const LinearResource*, const TextureSettings*, const void*)          \
  X(cuTexObjectDestroy, TextureObject)
// clang-format on

struct Driver {
  /// Loads and initialises the driver, or throws with the reason.
  Driver();

  /// Throws unless `result` is success. `action` completes "CUDA failed to ...".
  void check(Result result, std::string_view action) const;

  [[nodiscard]] int attribute(int device, Attribute which) const;
  /// 90 for sm_90.
  [[nodiscard]] int capability(int device) const;

  int version = 0;           ///< 12040 for CUDA 12.4.
  std::vector<int> devices;  ///< Their handles, by ordinal.
  std::vector<int> toolkits;

#define FALTUNG_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;
  FALTUNG_CUDA_FUNCTIONS(FALTUNG_DECLARE)
  // As in `api_version`. Later toolkits give the name to a function with one more parameter.
  FALTUNG_DECLARE(cuStreamGetCaptureInfo, CUstream_st*, int*, std::uint64_t*, CUgraph_st**, void*,
                  std::size_t*)
#undef FALTUNG_DECLARE
};

}  // namespace faltung::cuda
