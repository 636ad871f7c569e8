#pragma once

#include "ops/exact/gpu/ntt_passes.hpp"
#include "ops/exact/gpu/residue_executor.hpp"
#include "transform/field/gpu/tree_passes.hpp"

namespace faltung::exact::gpu {

/// For primes with the roots of unity that the shape needs.
[[nodiscard]] std::unique_ptr<LineConvolver> make_ntt_convolver(const Problem& problem,
                                                                std::span<const std::uint64_t> primes,
                                                                const NttShape& shape,
                                                                const Accelerator& device);

/// The same where the problem `needs_no_combining`, so that the last pass writes the result.
[[nodiscard]] std::unique_ptr<Executor> make_own_prime_executor(const Problem& problem, const NttShape& shape,
                                                                const Accelerator& device);

/// For `odd` rows, modulo the Mersenne prime that the shape's parts hold.
[[nodiscard]] std::unique_ptr<LineConvolver> make_galois_convolver(const Problem& problem, std::int64_t odd,
                                                                   const field::TreeShape& shape,
                                                                   const Accelerator& device);

/// Of the kernels that take an element or a term for each thread.
[[nodiscard]] inline std::int64_t plain_threads(const Device& device) {
  return std::min<std::int64_t>(device.limits.group_size, 256);
}

}  // namespace faltung::exact::gpu
