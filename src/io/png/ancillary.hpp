#pragma once

/// Which of a PNG's other chunks a result of it keeps.

#include "io/image_header.hpp"
#include "io/png/source.hpp"

namespace faltung::io::png {

/// How a result differs from its source.
struct Difference {
  Layout layout;
  Changes changes = {};
  bool is_turned = false;  ///< Rows and columns have changed places.
  bool is_moved = false;   ///< It is turned, or has another size or corner.
  bool is_expanded = true;
};

enum class Side { before_pixels, after_pixels };

/// Copies the chunks on that side that still hold. Those of the pixel size hold unless the result is moved.
void copy_ancillary(const Source& source, const Difference& difference, Side side, OutputFile& file);

}  // namespace faltung::io::png
