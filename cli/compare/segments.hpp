#pragma once

/// Pairs the segments of two 3D Slicer files by name. Segments in different layers may overlap, and their
/// values mean nothing outside their file. So they are painted anew, onto as few pairs of volumes as it
/// takes.

#include "compare/rows.hpp"
#include "io/medical/slicer_segments.hpp"

namespace faltung::cli {

using Segments = std::vector<io::Segment>;

/// Two label volumes, and the options that score some of the rows in them.
struct Sheet {
  Array prediction;
  Array reference;
  CompareOptions options;
  std::vector<std::size_t> places;  ///< For each score, its row.
};

class SegmentPairing {
 public:
  SegmentPairing(Segments predicted, Segments actual, const RowChoice& choice, Instances instances);

  [[nodiscard]] const Segments& predicted() const { return predicted_; }
  [[nodiscard]] const Segments& actual() const { return actual_; }

  /// Those of the reference, those that only the prediction has, and the regions; or as `choice` says.
  [[nodiscard]] const Words& row_names() const { return names_; }

  /// The names of one file's segments that the other lacks.
  [[nodiscard]] Words only_predicted() const;
  [[nodiscard]] Words only_actual() const;
  [[nodiscard]] bool has_no_name_in_common() const;

  [[nodiscard]] std::size_t sheet_count() const { return sheets_.size(); }

  /// The operands have an axis of layers, and then the same three of space.
  [[nodiscard]] Sheet paint(std::size_t sheet, const ConstView& prediction, const ConstView& reference,
                            CompareOptions options) const;

 private:
  void group_rows();
  void paint_instances(Sheet& sheet, const ConstView& prediction, const ConstView& reference) const;
  void paint_rows(Sheet& sheet, const ConstView& prediction, const ConstView& reference) const;
  [[nodiscard]] Words members_of(std::size_t row) const;

  Segments predicted_;
  Segments actual_;
  const RowChoice& choice_;
  Words names_;
  std::vector<std::vector<std::size_t>> sheets_;  ///< The rows of each.
};

}  // namespace faltung::cli
