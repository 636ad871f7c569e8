#pragma once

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

struct ImageHeader {
  Shape shape;
  ElementType type = ElementType::uint8;
  /// Empty, or a letter for each axis: X, Y and Z, S for colour, C for channel, T for time, Q for unknown.
  std::string axes = {};
  /// Carries over to an output of the same format; other formats ignore it.
  std::variant<std::monostate, FitsMetadata, PngMetadata, TiffMetadata> metadata = {};
  /// Empty, or the indices that the first element has in the grid that `metadata` describes. Writers correct
  /// world coordinates by it.
  Shape offset = {};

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
