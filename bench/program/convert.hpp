#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace faltung::bench {

/// The flags of `faltung bench convert`. An empty list asks for the default, which depends on the device.
struct ConvertFlags {
  std::vector<std::string> devices;
  std::vector<std::int64_t> size;
  int milliseconds = 30;
  bool json = false;
};

/// Prints every result, and then fails if any was wrong.
void bench_convert(const ConvertFlags& flags);

}  // namespace faltung::bench
