#pragma once

/// How many of each basic operation a device does in a second.

#include <cstdint>
#include <string>
#include <vector>

#include "faltung/device.hpp"

namespace faltung::bench {

enum class Operation { multiply, add, shift, float64_fma };

/// In the order of `Operation`.
inline const std::vector<std::string> operation_names{"32-bit multiply", "32-bit add", "32-bit shift",
                                                      "float64 multiply-add"};

/// A lane keeps this many values, which hides an operation's latency, and a round steps each that often.
constexpr int rate_chains = 12;
constexpr int rate_repeats = 8;

struct Rate {
  double per_second = 0;
  bool is_right = false;  ///< Whether every lane ended with the values that it should.
};

/// Of all of an accelerator, or of one thread of the CPU.
[[nodiscard]] Rate measure_rate(Operation operation, const DeviceInfo& device, double budget_ms);

/// What kernels/bench/rate.cl does, in the lanes of one vector.
[[nodiscard]] std::vector<std::uint32_t> run_chains_on_cpu(Operation operation, int rounds,
                                                           std::uint32_t first, std::uint32_t second);

}  // namespace faltung::bench
