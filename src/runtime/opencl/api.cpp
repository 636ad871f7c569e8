#include "runtime/opencl/api.hpp"

#include <array>
#include <mutex>

#include "core/fail.hpp"

namespace faltung::opencl {
namespace {

/// Oclgrind is not thread-safe, although OpenCL demands it. Beside another driver, calls cannot take turns:
/// that driver may wait inside one call for a callback that makes another on a thread of its own.
bool is_oclgrind_the_only_driver(const Api& functions) {
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (functions.clGetPlatformIDs(1, &platform, &count) != CL_SUCCESS || count != 1) return false;
  const auto name = query<std::array<char, 16>>(functions.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  return std::string_view(name.data(), name.size()).starts_with("Oclgrind");
}

/// Recursive, because Oclgrind runs callbacks inside a call.
std::recursive_mutex& driver_turn() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// `Member` gives each function a static of its own.
template <auto Member, class Result, class... Arguments>
auto* taking_turns(Result (*function)(Arguments...)) {
  static auto* const real = function;
  return +[](Arguments... arguments) {
    const std::lock_guard lock(driver_turn());
    return real(arguments...);
  };
}

}  // namespace

SharedLibrary load_loader() {
  try {
    return SharedLibrary({"libOpenCL.so.1"});
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "no OpenCL loader is installed ({})", error.what());
  }
}

const Api& api() {
  static const Api functions;
  return functions;
}

Api::Api() {
  const SharedLibrary library = load_loader();
#define FALTUNG_BIND(name) library.bind(name, #name);
  FALTUNG_OPENCL_FUNCTIONS(FALTUNG_BIND)
#undef FALTUNG_BIND
  if (!is_oclgrind_the_only_driver(*this)) return;
#define FALTUNG_TAKE_TURNS(name) name = taking_turns<&Api::name>(name);  // NOLINT(bugprone-macro-parentheses)
  FALTUNG_OPENCL_FUNCTIONS(FALTUNG_TAKE_TURNS)
#undef FALTUNG_TAKE_TURNS
}

std::string Api::device_text(cl_device_id device, cl_device_info what) const {
  std::size_t bytes = 0;
  clGetDeviceInfo(device, what, 0, nullptr, &bytes);
  std::string text(bytes, '\0');
  clGetDeviceInfo(device, what, bytes, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view("\0 ", 2)) + 1);
  return text;
}

cl_int wait_for_queue(cl_command_queue queue, bool is_untried) {
  cl_int status = api().clFinish(queue);
  if (status != CL_SUCCESS || !is_untried) return status;
  cl_event marker = nullptr;
  status = api().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
  if (status != CL_SUCCESS) return status;
  status = api().clWaitForEvents(1, &marker);
  api().clReleaseEvent(marker);
  return status;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    fail(ErrorKind::out_of_memory, "OpenCL failed to {}: out of memory (error {})", action, status);
  }
  fail(ErrorKind::device, "OpenCL failed to {} (error {})", action, status);
}

}  // namespace faltung::opencl
