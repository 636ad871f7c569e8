#pragma once

#include <memory>
#include <span>

#include "ops/fft/gpu/pass.hpp"
#include "ops/fft/solver.hpp"

namespace faltung::fourier::gpu {

/// Compiles the passes, and makes their tables and the scratch arrays between them.
[[nodiscard]] std::unique_ptr<Executor> make_gpu_executor(const Problem& problem,
                                                          std::span<const AxisPass> passes,
                                                          const Accelerator& device);

}  // namespace faltung::fourier::gpu
