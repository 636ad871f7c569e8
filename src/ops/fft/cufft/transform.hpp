#pragma once

#include "ops/fft/cufft/layout.hpp"
#include "ops/fft/cufft/library.hpp"
#include "runtime/cuda/cuda_device.hpp"

namespace faltung::fourier::cufft {

/// One of cuFFT's plans. It does not scale, and a real inverse destroys its input.
class Transform {
 public:
  Transform(const fourier::Problem& problem, const Layout& layout, const cuda::Gpu& gpu);

  /// Both addresses are CUDA's. They may be the same if the transform is complex.
  void run(const Address& input, const Address& out, Stream stream) const;

  [[nodiscard]] std::int64_t scratch_bytes() const { return static_cast<std::int64_t>(scratch_bytes_); }

 private:
  const cuda::Gpu& gpu_;
  const Library& library_;
  int direction_;
  Handle handle_ = 0;
  std::shared_ptr<void> owner_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace faltung::fourier::cufft
