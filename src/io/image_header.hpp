#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "faltung/view.hpp"

namespace faltung::io {

/// The header's cards of 80 characters, without those that describe how the data is stored.
struct FitsMetadata {
  std::vector<std::string> cards;
};

struct PngMetadata {
  std::uint32_t pixels_per_unit_x = 0;
  std::uint32_t pixels_per_unit_y = 0;
  std::uint8_t unit = 0;
};

struct TiffMetadata {
  /// Whose convention the description follows in naming the axes.
  enum class Dialect { plain, imagej, ome };
  using Properties = std::map<std::string, std::string>;
  using TagValue = std::variant<std::vector<std::uint16_t>, std::vector<double>, float, std::string>;

  Dialect dialect = Dialect::plain;
  Properties properties;             ///< What the description says besides the shape, such as the pixel size.
  std::vector<Properties> channels;  ///< The attributes of OME's channels.
  std::map<std::uint16_t, TagValue> tags;  ///< Resolution, orientation, colour model and GeoTIFF tags.
};

/// Millimetres towards the patient's right, front and head: NIfTI's RAS.
using WorldVector = std::array<double, 3>;

/// What a file says about where its voxels are.
enum class Placement { nothing, spacing, position };

/// NIfTI, NRRD and MetaImage share this, so it carries over between them.
struct MedicalMetadata {
  struct Axis {
    double spacing = 1;          ///< In millimetres, or seconds for time.
    WorldVector direction = {};  ///< Zero unless the axis is spatial and the position known.
  };
  struct NiftiCodes {
    int version = 1;
    int frame = 1;   ///< What the world is, such as the scanner or an atlas.
    int units = 10;  ///< Millimetres and seconds.
    int intent = 0;  ///< Kept only where it says that a voxel is a vector.
  };

  Placement placement = Placement::nothing;
  std::vector<Axis> axes = {};
  WorldVector origin = {};  ///< Of the first voxel's centre.
  Axis across = {};         ///< The third axis of an image that has two.
  double value_step = 0;    ///< Between neighbouring values, if they are stored as scaled integers.
  NiftiCodes nifti = {};
  std::string segments = {};  ///< The lines in which 3D Slicer names and colours its labels.
};

struct ImageHeader {
  Shape shape;
  ElementType type = ElementType::uint8;
  /// Empty, or a letter for each axis: X, Y and Z, S for colour, C for channel, T for time, Q for unknown.
  std::string axes = {};
  /// Carries over to an output of the same format; other formats ignore it.
  std::variant<std::monostate, FitsMetadata, MedicalMetadata, PngMetadata, TiffMetadata> metadata = {};
  /// Empty, or the indices that the first element has in the grid that `metadata` describes. Writers correct
  /// world coordinates by it.
  Shape offset = {};
  /// Asks a writer of NRRD or MetaImage to compress.
  bool compress = false;

  [[nodiscard]] char axis_name(std::size_t axis) const { return axes.empty() ? 'Q' : axes[axis]; }
  [[nodiscard]] std::int64_t offset_along(std::size_t axis) const {
    return offset.empty() ? 0 : offset[axis];
  }

  /// The axes that are not colour, channel or time, slowest first.
  [[nodiscard]] std::vector<int> spatial_axes() const {
    std::vector<int> spatial;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const char name = axis_name(axis);
      if (name != 'S' && name != 'C' && name != 'T') spatial.push_back(static_cast<int>(axis));
    }
    return spatial;
  }
};

}  // namespace faltung::io
