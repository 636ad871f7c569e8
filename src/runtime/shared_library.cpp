#include "runtime/shared_library.hpp"

#include <dlfcn.h>

#include "core/fail.hpp"

namespace faltung {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names) {
  std::string reason;
  for (const std::string& name : names) {
    name_ = name;
    handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (reason.empty()) reason = dlerror();
  }
  fail(ErrorKind::unsupported, "{}", reason);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorKind::unsupported, "{} is too old: it has no {}", name_, name);
  return address;
}

}  // namespace faltung
