#pragma once

#include <cstdint>
#include <optional>

#include "faltung/mersenne.hpp"

namespace faltung::bench {

/// The pace of a Mersenne test between its set-up and its closing check.
class Pace {
 public:
  void note(const mersenne::Progress& progress, double seconds) {
    // The last iteration may first be reported from within the closing check.
    if (progress.iteration <= last_.iteration || progress.iteration == progress.total) return;
    last_ = {progress.iteration, seconds};
    if (first_.iteration == 0) first_ = last_;
  }

  [[nodiscard]] std::optional<double> microseconds() const {
    if (last_.iteration == first_.iteration) return std::nullopt;
    return 1e6 * (last_.seconds - first_.seconds) / static_cast<double>(last_.iteration - first_.iteration);
  }

 private:
  struct Mark {
    std::int64_t iteration = 0;
    double seconds = 0;
  };

  Mark first_;
  Mark last_;
};

}  // namespace faltung::bench
