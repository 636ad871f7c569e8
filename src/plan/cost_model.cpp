#include "plan/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "plan/float64_rate.hpp"

namespace faltung {

double estimate_seconds(const Work& work, const ProgramSource& program, const Device& device) {
  constexpr double launch_seconds = 3e-6;
  constexpr double cache_speedup = 1.9;
  constexpr double lanes_per_bank = 4;

  const Rates& rates = device.rates;
  const bool wide = program.types.at("REAL") == ElementType::float64;
  const double memory = work.memory_bytes / rates.memory_bytes;
  const double cache = work.cache_bytes / (cache_speedup * rates.memory_bytes);
  const double local = work.local_words * (wide ? 2 : 1) * lanes_per_bank / rates.float32_fmas;
  const double issue = work.real_operations / (wide ? float64_rate(device) : rates.float32_fmas) +
                       work.other_instructions / rates.float32_fmas;

  // A group loads, computes and stores in turn, so units overlap only as far as several groups are resident.
  const auto resident = static_cast<double>(program.resident_groups);
  const double power = std::min(1 + resident / 2, 4.0);
  const double busy = std::pow(
      std::pow(std::max(memory, cache), power) + std::pow(local, power) + std::pow(issue, power), 1 / power);

  const double slots = resident * device.info.compute_units;
  const auto lanes = static_cast<double>(device.limits.lanes);
  const double idle_lanes = lanes / std::min(lanes, static_cast<double>(program.threads));
  return launch_seconds + busy * idle_lanes * (1 + 0.7 * slots / work.groups);
}

}  // namespace faltung
