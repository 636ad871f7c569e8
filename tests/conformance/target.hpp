#pragma once

/// The fixture of the conformance suite. A test's name ends with its device and method, as in
/// `Every/Laws.ImpulseGivesTheKernel/opencl_0_tile_fft`.
///
/// Each combination of element types, kernel size and origin costs the OpenCL and CUDA back ends a compile,
/// while sizes, strides, boundaries and fills are free. So the tests reuse a few kernel sizes, mostly 3 x 3.

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "faltung/faltung.hpp"
#include "support/assertions.hpp"
#include "support/guarded_array.hpp"
#include "support/random.hpp"

namespace faltung::test {

using reference::array_of;
using reference::Data;
using reference::Tensor;
using enum ElementType;

struct Target {
  std::string device;
  std::string method;
};

/// As part of a test's name.
std::ostream& operator<<(std::ostream& stream, const Target& target);

/// Every method of every device under test, and "auto".
[[nodiscard]] std::vector<Target> targets();

/// The method "separable" of every device under test.
[[nodiscard]] std::vector<Target> separable_targets();

/// Where an image and its result lie.
struct Placement {
  std::string name = "dense on the device";
  bool on_host = false;
  Arrangement image = {};
  Arrangement out = {};
};

/// Host and device memory, dense and strided. All keep the last axis fastest, and so share programs.
[[nodiscard]] std::vector<Placement> placements();

struct Extension {
  std::string name;
  Boundary boundary = Boundary::constant;
  double fill = 0;
};

/// Every boundary, and `constant` also with a fill.
[[nodiscard]] std::vector<Extension> extensions();

/// The elements of a view on any device.
[[nodiscard]] std::vector<double> values_of(const ConstView& view);

[[nodiscard]] Array flat_array(const Shape& shape, double value, ElementType type = float32);

/// The least `memory_limit` that works, as the refusal of one byte names it.
[[nodiscard]] std::int64_t least_limit(const ConstView& image, const ConstView& kernel,
                                       ConvolutionOptions options);

class TargetTest : public testing::Test {
 protected:
  [[nodiscard]] virtual const Target& target() const = 0;
  void SetUp() override;

  [[nodiscard]] const std::string& device() const { return target().device; }
  [[nodiscard]] bool is_gpu() const;
  /// Whether the method adds up products, so that small integers come out exactly.
  [[nodiscard]] bool sums_directly() const {
    return target().method == "direct" || target().method == "texture";
  }
  [[nodiscard]] ConvolutionOptions on_target(ConvolutionOptions options = {}) const;

  /// The result for a copy of a host image on the device.
  [[nodiscard]] Array result_of(const ConstView& image, const ConstView& kernel,
                                const ConvolutionOptions& options = {}) const;

  /// Expects a result within the error bound, and no byte changed outside it.
  void expect_reference(const ConstView& image, const ConstView& kernel,
                        const ConvolutionOptions& options = {}, const Placement& placement = {},
                        Data data = Data::any) const;
};

/// For tests that run once on each target.
class OnEachTarget : public TargetTest, public testing::WithParamInterface<Target> {
 protected:
  [[nodiscard]] const Target& target() const override { return GetParam(); }
};

#define FALTUNG_SUITE_ON_EACH_TARGET(Suite) \
  struct Suite : OnEachTarget {};           \
  INSTANTIATE_TEST_SUITE_P(Every, Suite, testing::ValuesIn(targets()), testing::PrintToStringParamName())

}  // namespace faltung::test
