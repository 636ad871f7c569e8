#pragma once

/// Stacks of kernels are judged item by item, each against the oracle for a single kernel.

#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"

namespace faltung::test {

/// One float64 kernel of `shape` for each index of `stack`. They take the names in turn, and all differ, in
/// scale too.
[[nodiscard]] Array stack_of(const Shape& stack, const Shape& shape, const std::vector<std::string>& names);

/// An image whose items take the scenes in turn.
[[nodiscard]] Array items_of(const Shape& batch, const Shape& shape, const std::vector<Painter>& scenes);

/// Whether each item of `out`, on any device, keeps the rules of accuracy. The image and the kernels lie on
/// the host, and `options.axes` ascend and are not negative.
[[nodiscard]] testing::AssertionResult each_within_bound(const ConstView& out, const ConstView& image,
                                                         const ConstView& kernels,
                                                         ConvolutionOptions options);

}  // namespace faltung::test
