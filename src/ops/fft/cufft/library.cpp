#include "ops/fft/cufft/library.hpp"

#include <algorithm>
#include <iterator>

#include "core/fail.hpp"
#include "runtime/cuda/toolkit.hpp"
#include "runtime/shared_library.hpp"

namespace faltung::fourier::cufft {
namespace {

SharedLibrary find_library(const std::vector<int>& toolkits) {
  std::vector<std::string> names;
  // CUDA 13 comes with cuFFT 12, and CUDA 12 with cuFFT 11.
  for (const int major : toolkits)
    std::ranges::copy(cuda::toolkit_paths(fmt::format("libcufft.so.{}", major - 1)),
                      std::back_inserter(names));
  try {
    return SharedLibrary(names);
  } catch (const Error& error) {
    fail(ErrorKind::unsupported, "cuFFT is missing ({}); {}", error.what(),
         cuda::how_to_install(toolkits.front()));
  }
}

Library load(const std::vector<int>& toolkits) {
  const SharedLibrary found = find_library(toolkits);
  Library functions;
#define FALTUNG_BIND(name, ...) found.bind(functions.name, #name);
  FALTUNG_CUFFT_FUNCTIONS(FALTUNG_BIND)
#undef FALTUNG_BIND
  return functions;
}

}  // namespace

const Library& library(const std::vector<int>& toolkits) {
  static const Library functions = load(toolkits);
  return functions;
}

void check(Result result, std::string_view action) {
  if (result == 0) return;
  if (result == allocation_failed)
    fail(ErrorKind::out_of_memory, "cuFFT failed to {}: out of memory", action);
  fail(ErrorKind::device, "cuFFT failed to {} (error {})", action, result);
}

}  // namespace faltung::fourier::cufft
