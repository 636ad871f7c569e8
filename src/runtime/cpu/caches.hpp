#pragma once

// What the CPU's estimates assume of caches and memory.

#include <algorithm>
#include <cmath>

namespace faltung {

/// What one thread can count on.
constexpr double second_cache_bytes = 256e3;
constexpr double third_cache_bytes = 4e6;

/// So many threads use up the memory's bandwidth, which the rates give for one.
constexpr double saturating_threads = 4;

/// From 0 where `bytes` fit a cache with room to spare, to 1 where they are eight times too many.
[[nodiscard]] inline double spill(double bytes, double cache_bytes) {
  return std::clamp(std::log2(bytes / cache_bytes) / 3, 0.0, 1.0);
}

}  // namespace faltung
