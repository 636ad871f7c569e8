#pragma once

#include <optional>
#include <vector>

#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/gpu/split.hpp"
#include "runtime/program_source.hpp"

namespace faltung::mersenne::gpu {

/// The programs of one squaring.
struct Programs {
  ProgramSource spread;
  ProgramSource rows;
  ProgramSource gather;
  ProgramSource reorder;
  std::optional<ProgramSource> relay = {};
  /// Forward and inverse, for each cutting stage.
  std::vector<std::pair<ProgramSource, ProgramSource>> cuts = {};
};

/// Whether the carry into a point could unbalance its second word by 1%, so that it must go on to the next.
[[nodiscard]] bool carries_far(const Problem& problem, std::int64_t length);

[[nodiscard]] Programs programs_of(const Problem& problem, Field field, const Parameters& parameters,
                                   const Device& device);

}  // namespace faltung::mersenne::gpu
