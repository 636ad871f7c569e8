#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faltung/array.hpp"
#include "faltung/device.hpp"
#include "faltung/view.hpp"

namespace faltung {

/// Every device gives the same values.
struct ConvertOptions {
  /// The result's type, by default the source's. Integer results are rounded half to even and saturate, and
  /// NaN becomes 0. A complex source needs a complex result.
  std::optional<ElementType> dtype = {};
  /// x * scale + offset is one fused multiply-add: in float64 if float32 cannot hold the values of either
  /// type, and else in float32. With the defaults there is no arithmetic, so 64-bit integers stay exact.
  double scale = 1;
  double offset = 0;
  /// Axis i of the result is the source's axis `transpose[i]`; negative ones count from the end. By default
  /// the axes stay as they are.
  std::vector<int> transpose = {};
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where the source lives; for a source on the host it
  /// is `FALTUNG_DEVICE` if that is set.
  std::string device = "auto";
};

/// Changes type, scale and order of axes in one pass, into a new array beside the source. On device memory
/// the call only queues the work; on host memory it returns when the result is written.
[[nodiscard]] Array convert(const ConstView& source, const ConvertOptions& options = {}, Stream stream = {});

/// The same into `out`, whose type is the default for `options.dtype`. It lies where the source does, may
/// have any strides, and must not overlap the source.
void convert(const ConstView& source, const View& out, const ConvertOptions& options = {},
             Stream stream = {});

}  // namespace faltung
