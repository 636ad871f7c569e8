#include "runtime/cuda/driver.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "runtime/cuda/toolkit.hpp"
#include "runtime/shared_library.hpp"

namespace faltung::cuda {
namespace {

SharedLibrary load_driver() {
  try {
    return SharedLibrary({"libcuda.so.1"});
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "no NVIDIA driver is installed ({})", error.what());
  }
}

}  // namespace

Driver::Driver() {
  const SharedLibrary library = load_driver();
  Result (*get_version)(int*) = nullptr;
  library.bind(get_version, "cuDriverGetVersion");
  get_version(&version);
  if (version < api_version) {
    fail(ErrorKind::unsupported, "the NVIDIA driver offers CUDA {}.{}; update it to 12.0 or later",
         version / 1000, version % 1000 / 10);
  }

  // dlsym would find the legacy version of many functions.
  Result (*get_address)(const char*, void**, int, std::uint64_t, int*) = nullptr;
  library.bind(get_address, "cuGetProcAddress_v2");
  const auto resolve = [&](const char* name) {
    void* address = nullptr;
    get_address(name, &address, api_version, 0, nullptr);
    if (address == nullptr) fail(ErrorKind::unsupported, "the NVIDIA driver has no {}", name);
    return address;
  };
#define FALTUNG_RESOLVE(name, ...) name = reinterpret_cast<decltype(name)>(resolve(#name));
  FALTUNG_CUDA_FUNCTIONS(FALTUNG_RESOLVE)
  FALTUNG_RESOLVE(cuStreamGetCaptureInfo, )
#undef FALTUNG_RESOLVE
  check(cuInit(0), "start");

  int count = 0;
  check(cuDeviceGetCount(&count), "count devices");
  if (count == 0) fail(ErrorKind::unsupported, "the NVIDIA driver finds no GPU");
  int oldest = std::numeric_limits<int>::max();
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    check(cuDeviceGet(&devices.emplace_back(), ordinal), "find a device");
    oldest = std::min(oldest, capability(devices.back()));
  }
  toolkits = usable_toolkits(version, oldest);
}

int Driver::attribute(int device, Attribute which) const {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, device), "describe a device");
  return value;
}

int Driver::capability(int device) const {
  return 10 * attribute(device, Attribute::compute_capability_major) +
         attribute(device, Attribute::compute_capability_minor);
}

void Driver::check(Result result, std::string_view action) const {
  if (result == 0) return;
  if (result == implicit_capture) {
    reject(
        "planning uses the default stream, which CUDA forbids while a blocking stream is captured; capture a "
        "non-blocking stream, or make the same call on that stream just before");
  }
  const char* reason = nullptr;
  cuGetErrorString(result, &reason);
  fail(result == out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device,
       "CUDA failed to {}: {} (error {})", action, reason == nullptr ? "unknown error" : reason, result);
}

}  // namespace faltung::cuda
