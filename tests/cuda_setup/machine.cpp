#include "cuda_setup/machine.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <string>

#include "runtime/cuda/driver.hpp"

extern "C" void* __real_dlopen(const char* name, int flags);

namespace faltung::test {
namespace {

int nvrtc_version = 0;

template <class T>
int answer(T* place, T value) {
  *place = value;
  return 0;
}

template <class Lambda>
void* address_of(Lambda lambda) {
  return reinterpret_cast<void*>(+lambda);
}

int describe(int* value, cuda::Attribute which, int card) {
  const int capability = machine().cards.at(card);
  if (which == cuda::Attribute::compute_capability_major) return answer(value, capability / 10);
  return answer(value, which == cuda::Attribute::compute_capability_minor ? capability % 10 : 1024);
}

void* function_named(std::string_view name) {
  static const std::map<std::string_view, void*> functions{
      {"cuDriverGetVersion",
       address_of([](int* version) { return answer(version, machine().driver_version); })},
      {"cuGetProcAddress_v2", address_of([](const char* wanted, void** address, int, std::uint64_t, int*) {
         return answer(address, function_named(wanted));
       })},
      {"cuInit", address_of([](unsigned) { return 0; })},
      {"cuDeviceGetCount",
       address_of([](int* count) { return answer(count, static_cast<int>(machine().cards.size())); })},
      {"cuDeviceGet", address_of([](int* card, int ordinal) { return answer(card, ordinal); })},
      {"cuDeviceGetAttribute", reinterpret_cast<void*>(describe)},
      {"cuDeviceGetName", address_of([](char* text, int, int) { return answer(text, 'G'); })},
      {"cuDeviceTotalMem", address_of([](std::size_t* bytes, int) { return answer(bytes, 1UL << 33); })},
      {"cuDeviceGetTexture1DLinearMaxWidth",
       address_of([](std::size_t* texels, cuda::TexelFormat, unsigned, int) { return answer(texels, 1UL); })},
      {"cuDevicePrimaryCtxGetState",
       address_of([](int, unsigned*, int* active) { return answer(active, 1); })},
      {"nvrtcVersion",
       address_of([](int* major, int* minor) { return answer(major, nvrtc_version) + answer(minor, 0); })},
      {"nvrtcGetNumSupportedArchs", address_of([](int* count) { return answer(count, 2); })},
      {"nvrtcGetSupportedArchs", address_of([](int* list) {
         return answer(list, nvrtc_version == 12 ? 50 : 75) + answer(list + 1, 90);
       })}};
  return functions.contains(name) ? functions.at(name) : address_of([] { std::abort(); });
}

}  // namespace

Machine& machine() {
  static Machine only;
  return only;
}

void* open_real_library(const char* name) { return __real_dlopen(name, RTLD_LAZY); }

}  // namespace faltung::test

extern "C" void* __wrap_dlopen(const char* name, int flags) {
  using namespace faltung::test;
  const std::string path = name;
  if (path == "libcuda.so.1") return &machine();
  const bool is_nvrtc = path.ends_with("/libnvrtc.so.12") || path.ends_with("/libnvrtc.so.13");
  if (!is_nvrtc || !path.starts_with(machine().folder.string()))
    return __real_dlopen(("absent-" + std::filesystem::path(path).filename().string()).c_str(), flags);
  nvrtc_version = std::stoi(path.substr(path.size() - 2));
  return &machine();
}

extern "C" void* __wrap_dlsym(void* /*library*/, const char* name) {
  return faltung::test::function_named(name);
}
