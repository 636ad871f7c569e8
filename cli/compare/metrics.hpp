#pragma once

#include "compare/scoring.hpp"

namespace faltung::cli {

struct Metric {
  std::string_view name;
  bool is_count = false;
  /// It enters a summary even where neither file has the label, if it is defined there.
  bool rates_absence = false;
};

/// The columns of a report.
[[nodiscard]] std::vector<Metric> metrics_of(const CompareOptions& options);

/// In the order of the metrics. NaN is undefined.
[[nodiscard]] std::vector<double> values_of(const Score& score);

}  // namespace faltung::cli
