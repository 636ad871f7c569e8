#pragma once

// The part of cuFFT that faltung uses, declared here so that a build needs no CUDA toolkit.
// tests/runtime compares it with cufftXt.h.

#include <cstddef>
#include <string_view>
#include <vector>

struct CUstream_st;

namespace faltung::fourier::cufft {

using Result = int;
using Handle = int;

constexpr Result allocation_failed = 2;
constexpr int forward = -1;
constexpr int inverse = 1;

enum class DataType { float32 = 0, float64 = 1, complex64 = 4, complex128 = 5 };

// clang-format off
#define FALTUNG_CUFFT_FUNCTIONS(X)                                                                          \
  X(cufftCreate, Handle*)                                                                                   \
  X(cufftDestroy, Handle)                                                                                   \
  X(cufftSetStream, Handle, CUstream_st*)                                                                   \
  X(cufftXtMakePlanMany, Handle, int, long long*, long long*, long long, long long, DataType, long long*,   \
    long long, long long, DataType, long long, std::size_t*, DataType)                                      \
  X(cufftXtExec, Handle, void*, void*, int)
// clang-format on

struct Library {
#define FALTUNG_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;
  FALTUNG_CUFFT_FUNCTIONS(FALTUNG_DECLARE)
#undef FALTUNG_DECLARE
};

/// The cuFFT of the first of these toolkits that is installed. Throws with the reason if there is none.
[[nodiscard]] const Library& library(const std::vector<int>& toolkits);

/// Throws unless `result` is success. `action` completes "cuFFT failed to ...".
void check(Result result, std::string_view action);

}  // namespace faltung::fourier::cufft
