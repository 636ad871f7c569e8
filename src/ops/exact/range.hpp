#pragma once

#include <memory>

#include "ops/exact/problem.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::exact {

/// What is known of an operand's values.
struct Range {
  std::uint64_t largest = 0;  ///< Of the magnitudes.
  bool may_be_negative = false;

  [[nodiscard]] bool covers(const Range& other) const {
    return largest >= other.largest && (may_be_negative || !other.may_be_negative);
  }
};

[[nodiscard]] inline Range range_of(const Operand& operand) {
  return {operand.largest, operand.may_be_negative};
}

/// Of every value of an integer type or bool.
[[nodiscard]] Range range_of(ElementType type);

/// Finds the range of arrays on one device.
class Scanner {
 public:
  explicit Scanner(const Device& device) : device_(device) {}

  /// Of a dense, aligned view of integers. It waits.
  [[nodiscard]] Range scan(const ConstView& values, Stream stream);

  [[nodiscard]] double estimated_seconds(const Operand& operand) const;

 private:
  [[nodiscard]] Range scan_with_kernel(const ConstView& values, Stream stream);

  const Device& device_;
  std::unique_ptr<Kernel> kernel_;
  Buffer found_;
};

}  // namespace faltung::exact
