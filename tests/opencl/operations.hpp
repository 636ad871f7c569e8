#pragma once

/// Each kind of public call behind one signature, so that every test covers them all.

#include <optional>

#include "opencl/caller.hpp"

namespace faltung::test {

/// Without `out`, the result is a new array.
using Runner = std::function<std::optional<Array>(const ConstView& input, const View* out, Stream)>;

struct Operation {
  std::string name;
  ElementType input_type;
  Shape input_shape;
  /// Whatever can be done before the call. What it returns holds the plan, if there is one.
  std::function<Runner(const ConstView& pattern, const std::string& device)> prepare;

  [[nodiscard]] Array input(std::uint64_t seed = 1) const;

  /// From the CPU, which the conformance suite holds to the oracles.
  [[nodiscard]] Array expected(const ConstView& input) const;
};

[[nodiscard]] std::vector<Operation> operations();
[[nodiscard]] Operation operation_named(const std::string& name);

/// Of two host arrays, within the rounding of float32.
[[nodiscard]] testing::AssertionResult agree(const ConstView& actual, const ConstView& expected);
[[nodiscard]] bool are_identical(const ConstView& first, const ConstView& second);

}  // namespace faltung::test
