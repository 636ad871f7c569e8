#pragma once

#include "compare/alignment.hpp"
#include "compare/scoring.hpp"
#include "compare/segments.hpp"

namespace faltung::cli {

/// Two files whose headers allow the comparison.
class OpenCase {
 public:
  OpenCase(const Case& files, const ScoringOptions& options);

  void add_rows_to(OfferedRows& offered) const;
  [[nodiscard]] double working_bytes() const;

  void read();

  /// One result, or one for each item of a batch. Segments are drawn here, while their volumes last.
  [[nodiscard]] std::vector<CaseResult> score(const std::function<bool(double)>& progress);

  /// The worst slice of what `score` gave.
  [[nodiscard]] std::optional<CaseOverlay> overlay(const std::vector<CaseResult>& results);

 private:
  void pair_segments();
  void widen_extents();
  [[nodiscard]] Alignment align_files() const;
  void require_drawable() const;
  /// Returns where it came from.
  std::string_view settle_spacing();
  void score_segments(const SegmentPairing& pairing, const std::function<bool(double)>& progress);
  [[nodiscard]] std::vector<CaseResult> split_by_item(std::vector<Score> scores) const;
  /// The operands have the reference's three axes.
  [[nodiscard]] std::vector<Score> scores_of(const ConstView& prediction, const ConstView& reference,
                                             const CompareOptions& options) const;

  const ScoringOptions& options_;
  LabelFile prediction_;
  LabelFile reference_;
  std::optional<SegmentPairing> pairing_;
  CompareOptions compare_;
  Alignment alignment_;
  io::Grid grid_;
  CaseResult result_;
  std::optional<CaseOverlay> overlay_;
  std::optional<LabelVolume> predicted_;
  std::optional<LabelVolume> actual_;
};

}  // namespace faltung::cli
