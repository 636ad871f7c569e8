#pragma once

/// The one description of an image, which every reader fills and every writer uses.

#include <any>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::io {

/// How the samples lie along one axis.
struct AxisScale {
  double step = 0;        ///< From a sample to the next. It is positive, or 0 where the file does not say.
  std::string unit = {};  ///< As `canonical_unit` spells it. Empty where the file names none.
  /// The first sample's centre, where the axis has a coordinate of its own that grows along it, such as a
  /// stage's position or a time.
  std::optional<double> start = {};

  bool operator==(const AxisScale&) const = default;
};

/// Millimetres towards the patient's right, front and head: NIfTI's RAS.
using WorldVector = std::array<double, 3>;

/// Where a grid lies in a patient. Its spatial steps are lengths.
struct Pose {
  WorldVector origin = {};                   ///< Of the first voxel's centre.
  std::vector<WorldVector> directions = {};  ///< A unit vector for each axis, or zero unless it is spatial.
  WorldVector across = {};                   ///< The step along the third axis of an image that has two.

  bool operator==(const Pose&) const = default;
};

/// A stored number s stands for the value `s * scale + offset`.
struct ValueMap {
  double scale = 1;
  double offset = 0;

  [[nodiscard]] bool is_identity() const { return scale == 1 && offset == 0; }
  bool operator==(const ValueMap&) const = default;
};

/// What the last sample along the axis S is.
enum class Alpha { none, straight, premultiplied };

/// What a command did since the image was read. The description is already up to date. A writer reads this to
/// correct or drop what only its own format holds.
struct Changes {
  std::vector<int> order = {};     ///< Empty, or the file's axis for each axis.
  Shape offset = {};               ///< Empty, or the first element's indices in the file's grid.
  std::vector<int> filtered = {};  ///< The axes along which samples were mixed.
  bool values = false;             ///< Any value may differ, so ranges, previews and labels are stale.
  bool unit = false;               ///< The values were rescaled, and no longer have the file's unit.
  bool level = false;              ///< A background was taken out of the values.
  std::string history = {};        ///< The operation in one line, with no folder names. Empty for a copy.
};

struct ImageHeader {
  Shape shape;
  ElementType type = ElementType::uint8;
  /// Empty, or a letter for each axis. X, Y, Z and Q (unknown) are spatial. S is for the samples of a pixel,
  /// C for channel, T for time, and R for a run of separate images.
  std::string axes = {};
  std::string name = {};               ///< Such as a FITS extension's or an OME series'.
  std::vector<AxisScale> scales = {};  ///< Empty, or one for each axis.
  std::optional<Pose> pose = {};
  ValueMap map = {};
  double value_step = 0;  ///< Between neighbouring values, where the reader has applied a map to integers.
  std::string value_unit = {};
  std::optional<double> nodata = {};  ///< The stored number that marks a gap. It may be NaN.
  Alpha alpha = Alpha::none;
  bool is_vector = false;  ///< The axis S holds the components of a vector, not colours.
  /// Empty, or the direction of each component. A format that cannot say so holds them in LPS.
  std::vector<WorldVector> vector_frame = {};
  /// The scales are for paper or a screen, such as 300 dpi. Only formats of pictures pass them on.
  bool is_print_size = false;
  /// Empty, or why sums of the samples would mean nothing, as a clause such as "the samples index a palette".
  std::string unfilterable = {};
  /// What only the reader's format holds, as a type of that format. Writers of other formats ignore it.
  std::any metadata = {};
  Changes changes = {};
  /// Asks a writer of NRRD or MetaImage to compress.
  bool compress = false;

  [[nodiscard]] char axis_name(std::size_t axis) const { return axes.empty() ? 'Q' : axes[axis]; }
  [[nodiscard]] AxisScale scale_of(std::size_t axis) const {
    return scales.empty() ? AxisScale{} : scales[axis];
  }
  [[nodiscard]] std::int64_t offset_along(std::size_t axis) const {
    return changes.offset.empty() ? 0 : changes.offset[axis];
  }

  /// Slowest first.
  [[nodiscard]] std::vector<int> spatial_axes() const {
    std::vector<int> spatial;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const char letter = axis_name(axis);
      if (letter != 'S' && letter != 'C' && letter != 'T' && letter != 'R')
        spatial.push_back(static_cast<int>(axis));
    }
    return spatial;
  }
};

}  // namespace faltung::io
