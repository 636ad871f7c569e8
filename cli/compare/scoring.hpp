#pragma once

#include "compare/cases.hpp"
#include "compare/overlay.hpp"

namespace faltung::cli {

struct ScoringOptions {
  CompareOptions compare;  ///< Its spacing is for files that carry none.
  bool ignore_geometry = false;
  bool draws_overlay = false;
};

struct CaseResult {
  std::string name;
  Shape shape;
  std::size_t layer_axes = 0;       ///< The first of `shape`, over which the counts are summed.
  std::vector<double> spacing;      ///< Of the other axes.
  std::string_view spacing_source;  ///< "reference", "prediction", "--spacing" or "default".
  std::string_view alignment;
  std::vector<Score> scores;
  bool is_reference_emptied = false;  ///< By a threshold above all of its labels.
};

struct Results {
  std::vector<CaseResult> cases;
  std::optional<Overlay> overlay;  ///< The worst slice of all cases.
  std::size_t overlay_case = 0;
};

/// Checks every header and grid before it reads any voxels.
[[nodiscard]] Results score_cases(const std::vector<Case>& cases, const ScoringOptions& options);

}  // namespace faltung::cli
