#pragma once

#include "runtime/cuda/cuda_device.hpp"

namespace faltung::cuda {

struct ExportedMemory {
  /// CUDA's mapping, which must not be in use when it goes. The memory lasts while an importer holds it.
  Buffer buffer;
  int descriptor = -1;  ///< For the receiver to pass on or close.
};

/// Memory that another API can import, of `bytes` rounded up to the driver's granularity.
[[nodiscard]] ExportedMemory allocate_exported(const Gpu& gpu, std::int64_t bytes);

}  // namespace faltung::cuda
