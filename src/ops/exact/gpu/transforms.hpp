#pragma once

#include "ops/exact/gpu/residue_executor.hpp"
#include "transform/field/gpu/tree_passes.hpp"

namespace faltung::exact::gpu {

/// For `odd` rows of each prime, which has roots of unity for every point that the shape leaves.
[[nodiscard]] std::unique_ptr<LineConvolver> make_ntt_convolver(std::span<const std::uint64_t> primes,
                                                                std::int64_t odd,
                                                                const field::TreeShape& shape,
                                                                const Accelerator& device);

/// For `odd` rows, modulo the Mersenne prime that the shape's parts hold.
[[nodiscard]] std::unique_ptr<LineConvolver> make_galois_convolver(std::int64_t odd,
                                                                   const field::TreeShape& shape,
                                                                   const Accelerator& device);

/// Of the kernels that take an element or a term for each thread.
[[nodiscard]] inline std::int64_t plain_threads(const Device& device) {
  return std::min<std::int64_t>(device.limits.group_size, 256);
}

}  // namespace faltung::exact::gpu
