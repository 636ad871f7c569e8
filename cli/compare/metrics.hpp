#pragma once

#include <span>

#include "compare/scoring.hpp"

namespace faltung::cli {

/// The first of the metrics are whole numbers, and the last are there only with distances.
inline constexpr std::size_t count_metrics = 4;

[[nodiscard]] std::span<const std::string_view> metric_names(bool with_distances);

/// In the order of the names. NaN is undefined.
[[nodiscard]] std::vector<double> metrics_of(const Score& score);

struct Mean {
  double sum = 0;
  std::int64_t cases = 0;

  [[nodiscard]] double value() const { return sum / static_cast<double>(cases); }
};

struct LabelSummary {
  std::string name;
  std::vector<Mean> means;
};

/// Labels, then regions. A mean leaves out undefined values, and the cases where neither file has the label.
[[nodiscard]] std::vector<LabelSummary> summarize(const std::vector<CaseResult>& cases,
                                                  const CompareOptions& options);

}  // namespace faltung::cli
