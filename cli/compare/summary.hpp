#pragma once

#include "compare/scoring.hpp"

namespace faltung::cli {

/// Of no values, the mean and the median are NaN.
struct Average {
  double mean = 0;
  double median = 0;
  std::int64_t count = 0;
};

struct RowSummary {
  std::string name;
  std::vector<Average> averages;  ///< Over the cases, for each metric.
};

/// Undefined values are left out, and so are the cases where neither file has the label.
struct Summary {
  std::vector<RowSummary> rows;      ///< Labels, segments, then regions.
  std::vector<Average> over_labels;  ///< Of the rows' means, less those of regions.
};

[[nodiscard]] Summary summarize(const std::vector<CaseResult>& cases, const ScoringOptions& options);

}  // namespace faltung::cli
