#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands.hpp"
#include "program/convolve_sweep.hpp"

namespace faltung::bench {

/// The flags of `faltung bench convolve`. An empty list asks for the default, which depends on the device.
struct ConvolveFlags {
  std::vector<std::string> devices;
  std::vector<std::int64_t> size;
  std::vector<std::string> kernels;
  std::vector<std::string> methods;
  std::vector<std::string> data;
  std::vector<std::string> taps;
  std::vector<std::string> nan;
  Boundary boundary = Boundary::constant;
  std::string dtype = "float32";
  Effort effort = Effort::estimate;
  bool from_host = false;
  int milliseconds = 30;
  bool json = false;
};

/// The flags that say what to time, which `faltung tune` shares.
void add_sweep_flags(CLI::App& command, ConvolveFlags& flags);

/// One for each device.
[[nodiscard]] std::vector<Sweep> sweeps_for(const ConvolveFlags& flags);

/// Prints every result, and then fails if any was wrong.
void bench_convolve(const ConvolveFlags& flags);

}  // namespace faltung::bench
