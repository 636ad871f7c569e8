#pragma once

/// Opt-in interop with a caller's CUDA pointers and streams. They belong to the device's primary context,
/// which is the one that the CUDA runtime uses.

#include <utility>

#include "faltung/device.hpp"
#include "faltung/view.hpp"

struct CUstream_st;  // Both cudaStream_t and CUstream point to this.

namespace faltung::cuda {

[[nodiscard]] inline View view(void* device_pointer, ElementType type, Shape shape, Strides strides = {}) {
  return {Address{Memory::cuda, device_pointer}, type, std::move(shape), std::move(strides)};
}

[[nodiscard]] inline ConstView view(const void* device_pointer, ElementType type, Shape shape,
                                    Strides strides = {}) {
  return view(const_cast<void*>(device_pointer), type, std::move(shape), std::move(strides));
}

[[nodiscard]] inline Stream stream(CUstream_st* handle) { return {Memory::cuda, handle}; }

}  // namespace faltung::cuda
