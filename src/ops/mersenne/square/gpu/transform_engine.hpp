#pragma once

#include "ops/mersenne/square/engine.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::mersenne::gpu {

[[nodiscard]] std::unique_ptr<Engine> make_transform_engine(const Problem& problem, Field field,
                                                            const Parameters& parameters,
                                                            const Accelerator& device);

}  // namespace faltung::mersenne::gpu
