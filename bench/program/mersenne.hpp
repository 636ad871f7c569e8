#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands.hpp"
#include "faltung/device.hpp"
#include "faltung/effort.hpp"

namespace faltung::bench {

/// The flags of `faltung bench mersenne`. An empty list asks for the default.
struct MersenneFlags {
  std::vector<std::string> devices;
  std::vector<std::int64_t> exponents;
  std::vector<std::int64_t> range;  ///< The least and the greatest exponent.
  std::vector<std::string> methods;
  std::string test = "prp";
  bool is_checked = false;
  std::int64_t iterations = 10'000;
  Effort effort = Effort::estimate;
  int milliseconds = 100;
  bool json = false;
};

/// The flags that say what to time, which `faltung tune mersenne` shares.
void add_exponent_flags(CLI::App& command, MersenneFlags& flags);

/// Those of the flags, or else some that suit the device.
[[nodiscard]] std::vector<std::int64_t> exponents_for(const DeviceInfo& device, const MersenneFlags& flags);

/// Prints every result, and then fails if any was wrong.
void bench_mersenne(const MersenneFlags& flags);

}  // namespace faltung::bench
