#pragma once

#include <memory>

#include "io/image_header.hpp"
#include "io/tiff/tags.hpp"
#include "io/tiff/xml.hpp"

namespace faltung::io {

/// What a TIFF file says of one image besides its description.
struct TiffMetadata {
  /// Whose convention names the axes. `shaped` is tifffile's.
  enum class Dialect { plain, shaped, imagej, ome };
  using Properties = std::map<std::string, std::string>;

  Dialect dialect = Dialect::shaped;
  Properties properties = {};  ///< tifffile's keys with their JSON, or else ImageJ's with their text.
  std::shared_ptr<const tiff::Element> ome = {};
  std::size_t ome_image = 0;            ///< The image's place among the children of `ome`.
  std::string record = {};              ///< Our own, of the calibration that the dialect cannot hold.
  bool calls_samples_channels = false;  ///< The description says C for the axis S.
  tiff::Tags tags = {};                 ///< The first page's.
  bool big_endian = false;              ///< Compressed strips and private tags are right in this order only.

  /// The image as it was read.
  Shape shape = {};
  std::string axes = {};
  ElementType type = ElementType::uint8;
  ValueMap map = {};
};

}  // namespace faltung::io
