#include "runtime/cuda/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "core/fail.hpp"
#include "runtime/cuda/toolkit.hpp"
#include "runtime/nvidia.hpp"
#include "runtime/shared_library.hpp"

namespace faltung::cuda {
namespace {

constexpr int compiler_out_of_memory = 1;

SharedLibrary load_nvrtc(const std::vector<int>& toolkits) {
  std::vector<std::string> names;
  for (const int major : toolkits) {
    std::ranges::copy(toolkit_paths(fmt::format("libnvrtc.so.{}", major)), std::back_inserter(names));
  }
  try {
    return SharedLibrary(names);
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "NVRTC is missing ({}); {}", error.what(), how_to_install(toolkits.front()));
  }
}

/// NVRTC opens this companion by name, and the one in NVIDIA's wheel does not look in its own folder. If it
/// is not found here either, NVRTC says so when it compiles.
void preload_builtins(const std::string& version) {
  for (const std::string& path : toolkit_paths("libnvrtc-builtins.so." + version)) {
    if (dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return;
  }
}

/// The compiler drops a launch bound that asks for more threads or groups than a compute unit holds.
ProgramSource fitted(ProgramSource source, int architecture) {
  source.resident_groups =
      std::min<std::int64_t>({source.resident_groups, nvidia_groups_per_unit(architecture),
                              nvidia_threads_per_unit(architecture) / source.threads});
  return source;
}

}  // namespace

Nvrtc::Nvrtc(const std::vector<int>& toolkits) {
  const SharedLibrary library = load_nvrtc(toolkits);
  library.bind(describe_, "nvrtcGetErrorString");
  library.bind(create_, "nvrtcCreateProgram");
  library.bind(compile_, "nvrtcCompileProgram");
  library.bind(destroy_, "nvrtcDestroyProgram");
  library.bind(log_.size, "nvrtcGetProgramLogSize");
  library.bind(log_.text, "nvrtcGetProgramLog");
  library.bind(cubin_.size, "nvrtcGetCUBINSize");
  library.bind(cubin_.text, "nvrtcGetCUBIN");
  library.bind(ptx_.size, "nvrtcGetPTXSize");
  library.bind(ptx_.text, "nvrtcGetPTX");

  int (*get_version)(int*, int*) = nullptr;
  int (*count_architectures)(int*) = nullptr;
  int (*list_architectures)(int*) = nullptr;
  library.bind(get_version, "nvrtcVersion");
  library.bind(count_architectures, "nvrtcGetNumSupportedArchs");
  library.bind(list_architectures, "nvrtcGetSupportedArchs");
  int major = 0;
  int minor = 0;
  int count = 0;
  check(get_version(&major, &minor), "tell its version");
  version_ = fmt::format("{}.{}", major, minor);
  preload_builtins(version_);
  check(count_architectures(&count), "list architectures");
  architectures_.resize(count);
  check(list_architectures(architectures_.data()), "list architectures");
}

void Nvrtc::check(int status, std::string_view action) const {
  if (status == 0) return;
  fail(status == compiler_out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device,
       "NVRTC failed to {}: {}", action, describe_(status));
}

std::string Nvrtc::get(const Getter& getter, void* program) const {
  std::size_t bytes = 0;
  check(getter.size(program, &bytes), "return its output");
  std::string result(bytes, '\0');
  check(getter.text(program, result.data()), "return its output");
  return result;
}

bool Nvrtc::supports(int architecture) const {
  return !architectures_.empty() && architecture >= architectures_.front();
}

void Nvrtc::require_support(int architecture) const {
  if (!supports(architecture)) {
    fail(ErrorKind::unsupported, "NVRTC {} cannot compile for sm_{}; {}", version_, architecture,
         how_to_install(12));
  }
}

Nvrtc::Output Nvrtc::compile(const ProgramSource& source, int architecture) const {
  require_support(architecture);
  const auto newer = std::ranges::upper_bound(architectures_, architecture);
  const bool native = *(newer - 1) == architecture;
  // Only code for sm_90a may multiply matrices with a whole group. It runs on every card of sm_90.
  const std::string target = fmt::format("-arch={}_{}{}", native ? "sm" : "compute", *(newer - 1),
                                         native && architecture == 90 ? "a" : "");
  std::vector<const char*> arguments(options.begin(), options.end());
  arguments.push_back(target.c_str());

  void* program = nullptr;
  const std::string text = expand(fitted(source, architecture));
  check(create_(&program, text.c_str(), source.entry.c_str(), 0, nullptr, nullptr),
        "take the source of " + source.entry);
  const std::unique_ptr<void*, int (*)(void**)> cleanup(&program, destroy_);
  const int status = compile_(program, static_cast<int>(arguments.size()), arguments.data());
  std::string log = get(log_, program);
  std::erase(log, '\0');
  if (status == compiler_out_of_memory || log.empty()) check(status, "compile " + source.entry);
  // A warning may mean that a line has another meaning in CUDA than in OpenCL.
  if (status != 0 || log.find("warning #") != std::string::npos) {
    fail(ErrorKind::device, "NVRTC {} failed to compile {}: {}", version_, source.entry,
         log.substr(0, log.find('\n')));
  }
  return {get(native ? cubin_ : ptx_, program), log};
}

}  // namespace faltung::cuda
