#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace faltung {

using Parameters = std::map<std::string, std::int64_t>;

/// One way in which a solver could do a problem.
struct Recipe {
  Parameters parameters;
  double estimated_seconds = 0;
};

}  // namespace faltung
