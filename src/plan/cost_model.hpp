#pragma once

#include "runtime/device.hpp"
#include "runtime/program_source.hpp"

namespace faltung {

/// What one launch does, in all. Instructions count once for each thread.
struct Work {
  double groups = 0;
  double memory_bytes = 0;
  double cache_bytes = 0;  ///< Between the compute units and the last-level cache.
  double local_words = 0;  ///< Through shared memory and L1, in words of the real type.
  double real_operations = 0;
  double other_instructions = 0;
};

/// The time of the busiest unit, with a share for the others, which overlap it only in part.
[[nodiscard]] double estimate_seconds(const Work& work, const ProgramSource& program, const Device& device);

/// What the host needs for a call, which bounds small problems.
[[nodiscard]] constexpr double seconds_to_launch(int launches) { return 10e-6 + launches * 3.5e-6; }

}  // namespace faltung
