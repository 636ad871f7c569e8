#pragma once

#include "ops/convolve/accumulator.hpp"

namespace faltung::convolution {

/// The last step of a bank's adjoint. Every kernel has read the same image, so their adjoints add up.
class BankSum {
 public:
  /// `image` broadcasts to `terms`.
  BankSum(const Shape& terms, const Shape& image, ElementType type, const Device& device);

  /// For the caller to write.
  [[nodiscard]] const View& terms() const { return terms_; }

  void operator()(const View& out, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const { return buffer_.bytes; }

 private:
  Shape image_;  ///< With the rank of the terms.
  Buffer buffer_;
  View terms_;
  Accumulator accumulate_;
};

}  // namespace faltung::convolution
