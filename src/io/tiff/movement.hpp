#pragma once

/// How a result lies against the TIFF image that it was made from.

#include "io/tiff/metadata.hpp"

namespace faltung::io::tiff {

/// The axes of an image that make a page as we write it. Each is negative where there is none.
struct PageAxes {
  int rows = -1;
  int columns = -1;
  int samples = -1;
  std::size_t outer = 0;  ///< The number of axes before them, which run over pages.
};

[[nodiscard]] PageAxes page_axes_of(const Shape& shape, std::string_view axes);

[[nodiscard]] std::int64_t page_count(const Shape& shape, std::string_view axes);

/// The extent of the axis with this name, or 1.
[[nodiscard]] std::int64_t extent_of(const ImageHeader& header, char name);
[[nodiscard]] std::int64_t offset_of(const ImageHeader& header, char name);
[[nodiscard]] AxisScale scale_of(const ImageHeader& header, char name);

/// Null unless the image was read from TIFF.
[[nodiscard]] const TiffMetadata* metadata_of(const ImageHeader& header);

struct Movement {
  /// What becomes of the rows and columns of a picture.
  enum class Plane { kept, turned, replaced };

  Plane plane = Plane::replaced;
  double columns = 0;  ///< The source's column and row of the result's first pixel.
  double rows = 0;
  bool keeps_grid = false;     ///< Each sample has its old indices.
  bool keeps_numbers = false;  ///< Ranges and statistics of the stored numbers still hold.
  bool keeps_samples = false;  ///< So do both, and the type, as a preview needs.
};

[[nodiscard]] Movement movement_of(const ImageHeader& result);

/// The source's page at the place of the result's page, if it has one.
[[nodiscard]] std::optional<std::int64_t> source_page(const ImageHeader& result, std::int64_t page);

}  // namespace faltung::io::tiff
