#pragma once

#include <string>
#include <vector>

#include "faltung/device.hpp"
#include "faltung/view.hpp"

namespace faltung::bench {

/// The direct sum with one way to read its input: by loads, or by a kind of texel.
struct ReadTiming {
  std::string work;
  std::string way;
  double ms = 0;
  bool is_right = false;
};

/// Times every way that the planner offers: for a 3 x 3 filter from int16 to int16 on half the extents of
/// `image`, and for a single tap from int16 to float32, which is a conversion. `image` is dense, on the host.
/// The timings of each work begin with that of "loads".
[[nodiscard]] std::vector<ReadTiming> time_reads(const DeviceInfo& device, const ConstView& image,
                                                 double budget_ms);

}  // namespace faltung::bench
