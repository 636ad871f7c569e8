#include "plan/trial.hpp"

#include <limits>

#include "plan/timing.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung {

std::vector<double> time_trials(const Device& device, std::span<const Candidate> candidates,
                                const std::function<Trial(const Candidate&)>& prepare) {
  const auto unless_it_fails = [](const auto& attempt) {
    try {
      return attempt();
    } catch (const Error&) {
      return std::numeric_limits<double>::infinity();
    }
  };
  if (device.memory != Memory::host) {
    // Compile side by side first; the programs stay cached, while scratch memory is held one candidate at a
    // time.
    parallel_for(std::ssize(candidates), num_threads(), [&](std::int64_t index, int) {
      unless_it_fails([&] {
        prepare(candidates[index]);
        return 0.0;
      });
    });
  }
  std::vector<double> times;
  for (const Candidate& candidate : candidates)
    times.push_back(unless_it_fails([&] { return time_on_device(device, prepare(candidate)); }));
  return times;
}

}  // namespace faltung
