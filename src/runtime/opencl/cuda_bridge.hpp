#pragma once

// Memory that OpenCL and CUDA both reach: CUDA allocates and exports it, and OpenCL imports it through
// cl_khr_external_memory. It is OpenCL's, and an ordinary buffer to its users, except while it is lent.

#include <functional>
#include <optional>

#include "runtime/cuda/cuda_device.hpp"

namespace faltung::opencl {

struct ExternalMemoryApi;

class CudaBridge {
 public:
  /// `device` is an OpenCL device. Throws `unsupported` with the reason, as a clause, if it cannot share.
  explicit CudaBridge(const Device& device);

  /// The same card under CUDA.
  [[nodiscard]] const cuda::Gpu& gpu() const { return gpu_; }

  /// The buffer must outlive the commands that use it, and must not outlive the device.
  [[nodiscard]] Buffer allocate(std::int64_t bytes) const;

  /// Where CUDA finds an address in a shared buffer or a sub-buffer of one.
  [[nodiscard]] std::optional<Address> twin_of(const Address& address) const;

  using CudaWork = std::function<void(const Address& first, const Address& second)>;

  /// Waits for `stream`, and calls `work` with the twins of two shared addresses. It must wait for what it
  /// queues.
  void lend(const Address& first, const Address& second, Stream stream, const CudaWork& work) const;

 private:
  const Device& device_;
  std::shared_ptr<const ExternalMemoryApi> functions_;
  const cuda::Gpu& gpu_;
};

}  // namespace faltung::opencl
