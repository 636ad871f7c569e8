#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/shared_library.hpp"

namespace faltung::opencl {

// clang-format off
#define FALTUNG_OPENCL_FUNCTIONS(X)                                                                         \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                             \
  X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFinish)       \
  X(clFlush) X(clCreateBuffer) X(clCreateImage) X(clReleaseMemObject) X(clGetMemObjectInfo)                 \
  X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer)                                     \
  X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)                                                          \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramInfo)           \
  X(clGetProgramBuildInfo) X(clReleaseProgram)                                                              \
  X(clRetainContext) X(clGetContextInfo) X(clGetCommandQueueInfo) X(clEnqueueMarkerWithWaitList)            \
  X(clRetainEvent) X(clReleaseEvent) X(clGetEventInfo) X(clWaitForEvents) X(clSetEventCallback)             \
  X(clGetExtensionFunctionAddressForPlatform)                                                               \
  X(clCreateKernel) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clReleaseKernel)
// clang-format on

/// Calls a `clGet...Info` function. The value is zero if the driver does not know the object.
template <class T, class Handle>
[[nodiscard]] T query(cl_int (*function)(Handle, cl_uint, std::size_t, void*, std::size_t*), Handle handle,
                      cl_uint what) {
  T value{};
  function(handle, what, sizeof(T), &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles too
  return value;
}

/// The OpenCL loader's functions, found at run time.
struct Api {
  Api();

#define FALTUNG_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  FALTUNG_OPENCL_FUNCTIONS(FALTUNG_DECLARE)
#undef FALTUNG_DECLARE

  template <class T>
  [[nodiscard]] T device_value(cl_device_id device, cl_device_info what) const {
    return query<T>(clGetDeviceInfo, device, what);
  }

  [[nodiscard]] std::string device_text(cl_device_id device, cl_device_info what) const;
};

/// Throws with the reason if there is no loader.
[[nodiscard]] SharedLibrary load_loader();
[[nodiscard]] const Api& api();

/// Throws unless `status` is success. `action` completes "OpenCL failed to ...".
void check(cl_int status, std::string_view action);

/// Waits for all that is on the queue. An untried driver is also waited for on an event, since the `clFinish`
/// of Mesa 22.3's rusticl ignores what was flushed before. The event alone will not do: PoCL 3.1 may crash
/// when a marker joins running commands.
cl_int wait_for_queue(cl_command_queue queue, bool is_untried);

/// One reference to an OpenCL object.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls a `clCreate` function, whose last parameter receives the status, and owns the result.
template <class Create, class Handle, class... Arguments>
[[nodiscard]] Owned<Handle> create(std::string_view action, Create function, cl_int (*release)(Handle),
                                   Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle handle = function(arguments..., &status);
  check(status, action);
  return {handle, release};
}

}  // namespace faltung::opencl
