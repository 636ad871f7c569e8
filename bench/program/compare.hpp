#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace faltung::bench {

/// The flags of `faltung bench compare`. The default side depends on the device.
struct CompareFlags {
  std::vector<std::string> devices;
  std::optional<std::int64_t> side;
  std::string save;  ///< A folder for the label volumes, or empty.
  int milliseconds = 30;
  bool json = false;
};

/// Prints every result, and then fails if any was wrong.
void bench_compare(const CompareFlags& flags);

}  // namespace faltung::bench
