#include "runtime/opencl/api.hpp"

#include "core/fail.hpp"

namespace faltung::opencl {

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
}

std::string Api::device_text(cl_device_id device, cl_device_info what) const {
  std::size_t bytes = 0;
  clGetDeviceInfo(device, what, 0, nullptr, &bytes);
  std::string text(bytes, '\0');
  clGetDeviceInfo(device, what, bytes, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view("\0 ", 2)) + 1);
  return text;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    fail(ErrorKind::out_of_memory, "OpenCL failed to {}: out of memory (error {})", action, status);
  }
  fail(ErrorKind::device, "OpenCL failed to {} (error {})", action, status);
}

}  // namespace faltung::opencl
