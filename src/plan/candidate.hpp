#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace faltung {

using Parameters = std::map<std::string, std::int64_t>;

/// Where a candidate's time comes from.
enum class Basis { estimate, tuning, wisdom, measurement };

/// One way in which a solver could do a problem.
struct Recipe {
  Parameters parameters;
  double estimated_seconds = 0;
  Basis basis = Basis::estimate;  ///< `tuning` if it is made of times that have been calibrated already.
};

struct Candidate {
  std::string method;
  Parameters parameters;
  double seconds = 0;
  Basis basis = Basis::estimate;

  [[nodiscard]] bool is_same_recipe(const Candidate& other) const {
    return method == other.method && parameters == other.parameters;
  }
  [[nodiscard]] bool was_timed() const { return basis == Basis::wisdom || basis == Basis::measurement; }
};

/// Names a problem in wisdom. Timings say something about other sizes of the same kind.
struct Signature {
  std::string kind;
  std::vector<std::int64_t> sizes;

  bool operator==(const Signature&) const = default;
};

}  // namespace faltung
