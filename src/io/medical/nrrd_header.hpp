#pragma once

/// The fields of a NRRD header that say what its voxels mean and where they are, by the standard's names.

#include <cmath>

#include "io/medical/text_header.hpp"

namespace faltung::io::nrrd {

inline constexpr std::int64_t most_axes = 16;

/// In the coordinates of the header's space. Empty for none.
using Vector = std::vector<double>;

/// What is not known is empty or NaN.
struct Axis {
  std::int64_t size = 1;
  std::string kind = {};
  Vector direction = {};
  double spacing = NAN;
  double min = NAN;
  double max = NAN;
  double thickness = NAN;
  std::string unit = {};
  std::string label = {};
  std::string centering = {};

  /// From `spacing`, or else from `min` and `max`. It has a sign.
  [[nodiscard]] double step() const;
  /// The first sample's centre.
  [[nodiscard]] double start() const;
};

struct Header {
  std::vector<Axis> axes = {};  ///< Fastest first.
  std::string space = {};
  std::size_t space_dimension = 0;
  std::vector<std::string> space_units = {};
  Vector space_origin = {};
  std::vector<Vector> measurement_frame = {};
  std::string content = {};
  std::string sample_units = {};
  std::vector<std::string> ranges = {};    ///< The lines of min, max, old min and old max.
  std::vector<std::string> comments = {};  ///< Whole lines.
  std::vector<std::string> pairs = {};     ///< Whole lines of "key:=value".
};

/// Leaves comments and pairs to the caller.
[[nodiscard]] Header parse(const Fields& fields);

/// `storage` are the lines that say how the voxels are encoded.
[[nodiscard]] std::string serialize(const Header& header, std::string_view storage);

}  // namespace faltung::io::nrrd
