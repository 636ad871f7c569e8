#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace faltung::io {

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

}  // namespace faltung::io
