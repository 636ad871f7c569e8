// Hands the library stand-ins for the functions of OpenCL, CUDA and NVRTC, which call the real ones.

#include <map>
#include <string_view>
#include <tuple>

#include "robustness/faults.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/opencl/api.hpp"

namespace faltung::test {
namespace {

struct Rule {
  int objects = 0;  ///< 1 if the function makes one, and -1 if it releases one.
  Fault fault = Fault::none;
  int status = 0;  ///< What a failure returns.
};

constexpr int cuda_invalid_image = 200;
constexpr int cuda_out_of_resources = 701;
constexpr int nvrtc_failed = 6;

Rule rule_of(std::string_view function) {
  using enum Fault;
  static const std::map<std::string_view, Rule> rules{
      {"clCreateBuffer", {1, device_memory, CL_MEM_OBJECT_ALLOCATION_FAILURE}},
      {"clEnqueueMapBuffer", {1, device_memory, CL_MEM_OBJECT_ALLOCATION_FAILURE}},
      {"clEnqueueUnmapMemObject", {-1}},
      {"clCreateImage", {1, handle, CL_OUT_OF_RESOURCES}},
      {"clCreateKernel", {1, handle, CL_OUT_OF_RESOURCES}},
      {"clCreateCommandQueue", {1, handle, CL_OUT_OF_RESOURCES}},
      {"clCreateProgramWithSource", {1}},
      {"clCreateProgramWithBinary", {1, loading, CL_INVALID_BINARY}},
      {"clBuildProgram", {0, compilation, CL_BUILD_PROGRAM_FAILURE}},
      {"clEnqueueNDRangeKernel", {0, launch, CL_OUT_OF_RESOURCES}},
      {"clEnqueueWriteBuffer", {0, transfer, CL_OUT_OF_RESOURCES}},
      {"clEnqueueReadBuffer", {0, transfer, CL_OUT_OF_RESOURCES}},
      {"clEnqueueCopyBuffer", {0, transfer, CL_OUT_OF_RESOURCES}},
      {"clCreateContext", {1}},
      {"cuMemAlloc", {1, device_memory, cuda::out_of_memory}},
      {"cuMemHostAlloc", {1, device_memory, cuda::out_of_memory}},
      {"cuTexObjectCreate", {1, handle, cuda_out_of_resources}},
      {"cuStreamCreate", {1, handle, cuda_out_of_resources}},
      {"cuEventCreate", {1, handle, cuda_out_of_resources}},
      {"cuModuleLoadData", {1, loading, cuda_invalid_image}},
      {"cuLaunchKernel", {0, launch, cuda_out_of_resources}},
      {"cuLaunchKernelEx", {0, launch, cuda_out_of_resources}},
      {"cuMemcpyHtoDAsync", {0, transfer, cuda_out_of_resources}},
      {"cuMemcpyDtoHAsync", {0, transfer, cuda_out_of_resources}},
      {"cuMemcpyDtoDAsync", {0, transfer, cuda_out_of_resources}},
      {"cuCtxPushCurrent", {1}},
      {"cuCtxPopCurrent", {-1}},
      {"cuMemFree", {-1}},
      {"cuMemFreeHost", {-1}},
      {"cuTexObjectDestroy", {-1}},
      {"cuStreamDestroy", {-1}},
      {"cuEventDestroy", {-1}},
      {"cuModuleUnload", {-1}},
      {"nvrtcCreateProgram", {1}},
      {"nvrtcCompileProgram", {0, compilation, nvrtc_failed}},
      {"nvrtcDestroyProgram", {-1}}};
  if (function.starts_with("clRetain")) return {1};
  if (function.starts_with("clRelease")) return {-1};
  return rules.contains(function) ? rules.at(function) : Rule{};
}

/// Most functions return a status. OpenCL's that return an object leave it in their last argument.
template <class Result, class... Arguments>
Result call_by_rule(const Rule& rule, Result (*real)(Arguments...), Arguments... arguments) {
  const InsideDriver inside;
  const auto last = std::get<sizeof...(arguments)>(std::tuple(nullptr, arguments...));
  using Last = std::remove_const_t<decltype(last)>;
  if constexpr (std::is_same_v<Result, int>) {
    const int status = strikes(rule.fault) ? rule.status : real(arguments...);
    if (status == 0) count_driver_objects(rule.objects);
    if constexpr (std::is_same_v<Last, cl_event*>) count_driver_objects(status == 0 && last ? 1 : 0);
    return status;
  } else if constexpr (std::is_same_v<Last, cl_int*>) {
    *last = rule.status;
    const Result object = strikes(rule.fault) ? nullptr : real(arguments...);
    if (object != nullptr) count_driver_objects(rule.objects);
    return object;
  } else {
    return real(arguments...);
  }
}

/// `Tag` gives each function statics of its own.
template <class Tag, class Result, class... Arguments>
auto* stand_in(Tag, std::string_view name, Result (*function)(Arguments...)) {
  static const Rule rule = rule_of(name);
  static auto* const real = function;
  return +[](Arguments... arguments) { return call_by_rule(rule, real, arguments...); };
}

std::string edited(std::string text) {
  if (source_editor()) source_editor()(text);
  return text;
}

void* take_opencl_source(decltype(&clCreateProgramWithSource) function) {
  static auto* const next = function;
  return reinterpret_cast<void*>(
      +[](cl_context context, cl_uint, const char** texts, const std::size_t*, cl_int* status) {
        const std::string text = edited(*texts);
        const char* start = text.c_str();
        return next(context, 1, &start, nullptr, status);
      });
}

using CreateProgram = int (*)(void**, const char*, const char*, int, const char* const*, const char* const*);

void* take_cuda_source(CreateProgram function) {
  static auto* const next = function;
  return reinterpret_cast<void*>(
      +[](void** program, const char* text, const char* name, int, const char* const*, const char* const*) {
        return next(program, edited(text).c_str(), name, 0, nullptr, nullptr);
      });
}

void* intercepted(std::string_view name, void* address);

using FindFunction = int (*)(const char*, void**, int, std::uint64_t, int*);

void* find_cuda_function(FindFunction function) {
  static auto* const real = function;
  return reinterpret_cast<void*>(
      +[](const char* name, void** address, int version, std::uint64_t flags, int* found) {
        const int status = real(name, address, version, flags, found);
        *address = intercepted(name, *address);
        return status;
      });
}

#define STAND_IN(Pointer) stand_in([] {}, name, reinterpret_cast<Pointer>(address))
#define INTERCEPT(function, Pointer) \
  if (name == #function) return reinterpret_cast<void*>(STAND_IN(Pointer));
#define INTERCEPT_OPENCL(function) INTERCEPT(function, decltype(opencl::Api::function))
#define INTERCEPT_CUDA(function, ...) INTERCEPT(function, decltype(cuda::Driver::function))

void* intercepted(std::string_view name, void* address) {
  if (address == nullptr) return nullptr;
  if (name == "cuGetProcAddress_v2") return find_cuda_function(reinterpret_cast<FindFunction>(address));
  if (name == "nvrtcCreateProgram") return take_cuda_source(STAND_IN(CreateProgram));
  if (name == "clCreateProgramWithSource")
    return take_opencl_source(STAND_IN(decltype(&clCreateProgramWithSource)));
  INTERCEPT(nvrtcCompileProgram, int (*)(void*, int, const char* const*))
  INTERCEPT(nvrtcDestroyProgram, int (*)(void**))
  FALTUNG_OPENCL_FUNCTIONS(INTERCEPT_OPENCL)
  FALTUNG_CUDA_FUNCTIONS(INTERCEPT_CUDA)
  return address;
}

}  // namespace
}  // namespace faltung::test

extern "C" void* __real_dlsym(void* library, const char* name);

extern "C" void* __wrap_dlsym(void* library, const char* name) {
  return faltung::test::intercepted(name, __real_dlsym(library, name));
}
