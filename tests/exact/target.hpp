#pragma once

#include <string>
#include <vector>

#include "faltung/multiply.hpp"
#include "ops/exact/solver.hpp"
#include "oracle.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/guarded_array.hpp"

namespace faltung::test {

using enum ElementType;

struct Target {
  std::string device;
  std::string method;

  friend std::ostream& operator<<(std::ostream& stream, const Target& target) {
    return stream << target.method << " on " << target.device;
  }
};

enum class Serves { convolutions, products };

/// Every method that each device under test has.
[[nodiscard]] std::vector<Target> targets(Serves serves);

/// Reports the first difference alone.
[[nodiscard]] testing::AssertionResult same_words(const Words& actual, const Words& expected);

class OnTarget : public testing::TestWithParam<Target> {
 protected:
  [[nodiscard]] static const std::string& device() { return GetParam().device; }
  [[nodiscard]] static const std::string& method() { return GetParam().method; }
  [[nodiscard]] static bool is_gpu() { return find_device_info(device())->is_gpu; }
  /// A CPU's OpenCL compiler takes seconds for each length.
  [[nodiscard]] static bool compiles_slowly() { return device() != "cpu" && !is_gpu(); }

  [[nodiscard]] static Array placed(const ConstView& view) { return copy_to(view, device()); }
  [[nodiscard]] static ExactOptions forced(ExactOptions options = {});
  [[nodiscard]] static MultiplyOptions forced_product() { return {.method = method(), .device = device()}; }

  /// Whether `convolve_exact` gives the oracle's sums, or refuses where those do not fit.
  [[nodiscard]] static testing::AssertionResult convolves(const Terms& a, const Terms& b,
                                                          const ExactOptions& options = {});
  [[nodiscard]] static testing::AssertionResult multiplies(const Words& a, const Words& b);
};

}  // namespace faltung::test

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types.
#define FALTUNG_EXACT_SUITE_OF(Suite, Fixture, serves)                                         \
  class Suite : public Fixture {};                                                             \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(targets(serves)), [](const auto& each) { \
    return as_test_name(each.param.device + "_" + each.param.method);                          \
  })

#define FALTUNG_EXACT_SUITE(Suite, serves) FALTUNG_EXACT_SUITE_OF(Suite, OnTarget, serves)
// NOLINTEND(bugprone-macro-parentheses)
