#pragma once

#include "compare/cases.hpp"
#include "compare/overlay.hpp"
#include "compare/rows.hpp"

namespace faltung::cli {

enum class Pairing { name, value };

struct ScoringOptions {
  CompareOptions compare;  ///< Without what `rows` and `axes` say. Its spacing is for files that carry none.
  RowChoice rows;
  AxisChoice axes;
  std::optional<Pairing> pairing;
  std::optional<double> missing_distance;
  bool ignore_geometry = false;
  bool draws_overlay = false;
};

struct CaseResult {
  std::string name;
  Shape shape;
  std::vector<double> spacing;
  std::string_view spacing_source;  ///< "reference", "prediction", "--spacing" or "default".
  std::string_view alignment;
  std::vector<Score> scores;  ///< The regions come last.
  bool is_by_name = false;
  std::string unpaired;           ///< Names that one file lacks, if each file has such.
  bool has_stray_values = false;  ///< Which belong to no segment.
};

struct CaseOverlay : Overlay {
  std::string case_name;
};

struct Results {
  std::vector<CaseResult> cases;
  std::optional<CaseOverlay> overlay;  ///< The worst slice of all cases.
};

/// Checks every header and grid before it reads any voxels.
[[nodiscard]] Results score_cases(const std::vector<Case>& cases, const ScoringOptions& options);

}  // namespace faltung::cli
