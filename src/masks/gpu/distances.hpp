#pragma once

#include "masks/gpu/launcher.hpp"

namespace faltung::masks {

/// `Engine::bound` and `Engine::measure`.
[[nodiscard]] std::vector<Bounds> bound_on_gpu(const Launcher& launcher,
                                               std::span<const std::int64_t> labels);
void measure_on_gpu(const Launcher& launcher, std::span<const Structure> structures, const Spacing& spacing,
                    const TakeSquares& take, const std::function<void(std::size_t)>& advance);

}  // namespace faltung::masks
