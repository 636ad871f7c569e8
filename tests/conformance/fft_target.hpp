#pragma once

/// The fixture of the FFT's conformance suites, whose tests end in `_native` or `_cufft`.
///
/// Each length, orientation and precision costs the OpenCL and CUDA back ends a compile, while directions and
/// strides are free. So the tests of options keep to a few shapes, mostly 6 x 10.

#include "conformance/target.hpp"
#include "reference/fourier.hpp"

namespace faltung::test {

/// The method native on every device under test.
[[nodiscard]] std::vector<Target> native_targets();

/// Those, and cufft on each GPU.
[[nodiscard]] std::vector<Target> fft_targets();

/// Whether `out`, on any device, is within 1.5e-6 of `expected` if it is in float32, and else within 1e-14.
[[nodiscard]] testing::AssertionResult is_accurate(const ConstView& out,
                                                   const reference::ComplexTensor& expected);

/// Whether two dense host arrays hold the same bytes.
[[nodiscard]] bool have_equal_bytes(const ConstView& first, const ConstView& second);

/// Complex and real, forward and inverse, with the other options of `base`.
[[nodiscard]] std::vector<FftOptions> every_kind(const FftOptions& base = {});

/// Random input for which the transform has `samples` as its shape in space. A real inverse is told its
/// lengths, which need not be even.
struct FftCase {
  FftCase(const Shape& samples, FftOptions given, ElementType precision = float32);

  FftOptions options;
  Array input;
};

class FftTest : public testing::Test {
 protected:
  [[nodiscard]] virtual const Target& target() const = 0;
  void SetUp() override;

  [[nodiscard]] const std::string& device() const { return target().device; }
  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] FftOptions on_target(FftOptions options = {}) const;

  /// The result for a copy of a host array on the device, back on the host.
  [[nodiscard]] Array result_of(const ConstView& input, const FftOptions& options = {}) const;

  /// Expects an accurate result, and no byte changed outside it.
  void expect_reference(const ConstView& input, const FftOptions& options = {},
                        const Placement& placement = {}) const;
  void expect_reference(const FftCase& given, const Placement& placement = {}) const;

 private:
  DeviceInfo info_;
};

class OnEachFftTarget : public FftTest, public testing::WithParamInterface<Target> {
 protected:
  [[nodiscard]] const Target& target() const override { return GetParam(); }
};

#define FALTUNG_FFT_SUITE(Suite, targets) \
  struct Suite : OnEachFftTarget {};      \
  INSTANTIATE_TEST_SUITE_P(Every, Suite, testing::ValuesIn(targets), testing::PrintToStringParamName())

}  // namespace faltung::test
