#pragma once

#include <span>
#include <vector>

#include "faltung/element_type.hpp"

namespace faltung {

/// Values as a kernel whose `Real` is float32 or float64 takes them, in a buffer or as an argument.
using RealBytes = std::vector<std::byte>;

[[nodiscard]] inline RealBytes real_bytes(std::span<const double> values, ElementType real_type) {
  const auto bytes_of = [](const auto& range) {
    const auto bytes = std::as_bytes(std::span(range));
    return RealBytes(bytes.begin(), bytes.end());
  };
  return real_type == ElementType::float64 ? bytes_of(values)
                                           : bytes_of(std::vector<float>(values.begin(), values.end()));
}

[[nodiscard]] inline RealBytes real_bytes(double value, ElementType real_type) {
  return real_bytes({&value, 1}, real_type);
}

}  // namespace faltung
