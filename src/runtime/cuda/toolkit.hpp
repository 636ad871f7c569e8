#pragma once

// Where the libraries of the CUDA toolkit may be, which unlike the driver are seldom on the loader's path.

#include <string>
#include <vector>

namespace faltung::cuda {

/// The bare name, such as "libnvrtc.so.13", and then each file of that name in a toolkit, a conda prefix or
/// the Python packages that the process has loaded anything from.
[[nodiscard]] std::vector<std::string> toolkit_paths(const std::string& name);

/// The major versions of the toolkits whose libraries the driver runs, the one to try first in front.
[[nodiscard]] std::vector<int> usable_toolkits(int driver_version, int oldest_capability);

/// What to do for the libraries of a toolkit with this major version, as a clause.
[[nodiscard]] std::string how_to_install(int toolkit);

}  // namespace faltung::cuda
