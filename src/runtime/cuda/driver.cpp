#include "runtime/cuda/driver.hpp"

#include <cstdlib>

#include "core/fail.hpp"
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

std::vector<std::string> toolkit_paths(const std::string& name) {
  std::vector<std::string> paths{name};
  if (const char* home = std::getenv("CUDA_HOME")) paths.push_back(fmt::format("{}/lib64/{}", home, name));
  paths.push_back("/usr/local/cuda/lib64/" + name);
  return paths;
}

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
#undef FALTUNG_RESOLVE
  check(cuInit(0), "start");
}

void Driver::check(Result result, std::string_view action) const {
  if (result == 0) return;
  const char* reason = nullptr;
  cuGetErrorString(result, &reason);
  fail(result == out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device,
       "CUDA failed to {}: {} (error {})", action, reason == nullptr ? "unknown error" : reason, result);
}

}  // namespace faltung::cuda
