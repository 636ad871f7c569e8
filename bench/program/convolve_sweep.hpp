#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "faltung/convolve.hpp"

namespace faltung::bench {

/// Every method under every kernel, on one device.
struct Sweep {
  DeviceInfo device;
  Shape size;
  ElementType type = ElementType::float32;  ///< Of the image and of the result.
  std::vector<Shape> kernels;
  std::vector<std::string> methods;
  Boundary boundary = Boundary::constant;
  Effort effort = Effort::estimate;
  bool from_host = false;  ///< The image and the result lie in pageable host memory.
  double budget_ms = 0;    ///< For timing one cell.

  /// The image, for a table's heading.
  [[nodiscard]] std::string title() const;
  /// The start of the device's part of a report.
  [[nodiscard]] nlohmann::ordered_json record() const;
};

/// The device's part of the report. `image` is on the host, of the sweep's size and type.
[[nodiscard]] nlohmann::ordered_json run_sweep(const Sweep& sweep, const ConstView& image, bool prints_table);

}  // namespace faltung::bench
