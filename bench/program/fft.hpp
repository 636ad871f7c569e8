#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "program/fft_routes.hpp"

namespace faltung::bench {

/// The flags of `faltung bench fft`. An empty list asks for the default.
struct FftFlags {
  std::vector<std::string> devices;
  std::vector<std::string> sizes;
  std::int64_t batch = 1;
  std::string dtype = "complex64";
  std::vector<std::string> routes;
  Effort effort = Effort::estimate;
  int milliseconds = 100;
  bool json = false;
};

/// The flags that say what to time, which `faltung tune fft` shares.
void add_size_flags(CLI::App& command, FftFlags& flags);

/// One for each size. Refuses any that no device could transform.
[[nodiscard]] std::vector<FftWork> fft_work_for(const FftFlags& flags);

/// Prints every result, and then fails if any was wrong.
void bench_fft(const FftFlags& flags);

}  // namespace faltung::bench
