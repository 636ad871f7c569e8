/// Every length is accurate: along rows and columns, complex and real, in both precisions and directions.

#include <array>

#include "conformance/fft_target.hpp"

namespace faltung::test {
namespace {

struct Form {
  bool columns = false;
  bool real = false;
  ElementType precision = float32;
};

constexpr Form rows{};
constexpr Form columns{.columns = true};
constexpr Form real_rows{.real = true};
constexpr Form real_columns{.columns = true, .real = true};
constexpr Form wide_rows{.precision = float64};
constexpr Form wide_columns{.columns = true, .precision = float64};
constexpr Form wide_real_rows{.real = true, .precision = float64};
constexpr std::array other_forms{columns, real_rows, real_columns, wide_rows, wide_columns, wide_real_rows};

class LengthTest : public FftTest {
 protected:
  /// An odd count of lines leaves a real one without a partner.
  void expect_length(std::int64_t length, const Form& form, std::int64_t lines = 5) const {
    const Shape shape = form.columns ? Shape{length, lines} : Shape{lines, length};
    for (const bool inverse : {false, true}) {
      const FftOptions options{.inverse = inverse, .real = form.real, .axes = {form.columns ? 0 : 1}};
      expect_reference(FftCase(shape, options, form.precision));
    }
  }
};

/// The lengths are dealt to several tests, so that shards can compile them side by side.
constexpr int hands = 16;

struct FftEveryLength : LengthTest, testing::WithParamInterface<std::tuple<int, Target>> {
  [[nodiscard]] const Target& target() const override { return std::get<Target>(GetParam()); }

  void SetUp() override {
    LengthTest::SetUp();
    if (device() != "cpu" && !info().is_gpu && !HasFatalFailure())
      GTEST_SKIP() << "512 compiles take too long on an emulated GPU; FftLengths has a sample";
  }

  static std::int64_t first_length() { return std::get<int>(GetParam()) + 1; }
};

INSTANTIATE_TEST_SUITE_P(Every, FftEveryLength,
                         testing::Combine(testing::Range(0, hands), testing::ValuesIn(native_targets())),
                         [](const auto& test) {
                           return std::to_string(std::get<int>(test.param)) + "_" +
                                  testing::PrintToString(std::get<Target>(test.param));
                         });

TEST_P(FftEveryLength, ComplexRows) {
  for (std::int64_t length = first_length(); length <= 512; length += hands) expect_length(length, rows);
}

/// On a GPU each length takes one of them, in a cycle that is unrelated to its factors.
TEST_P(FftEveryLength, OtherForms) {
  for (std::int64_t length = first_length(); length <= 512; length += hands) {
    for (std::size_t form = 0; form < other_forms.size(); ++form) {
      if (device() == "cpu" || length % 37 % other_forms.size() == form)
        expect_length(length, other_forms.at(form));
    }
  }
}

struct FftLengths : LengthTest, testing::WithParamInterface<Target> {
  [[nodiscard]] const Target& target() const override { return GetParam(); }

  /// Where compiles are slow, only the first `essential` forms.
  void expect_forms(std::int64_t length, const std::vector<Form>& forms, std::size_t essential) const {
    const std::size_t count = device() == "cpu" || info().is_gpu ? forms.size() : essential;
    for (std::size_t index = 0; index < count; ++index)
      expect_length(length, forms[index], length > 5000 ? 2 : 5);
  }
};

INSTANTIATE_TEST_SUITE_P(Every, FftLengths, testing::ValuesIn(native_targets()),
                         testing::PrintToStringParamName());

TEST_P(FftLengths, Shortest) {
  expect_length(1, rows);
  expect_length(1, real_rows);
  expect_length(2, real_rows);
}

TEST_P(FftLengths, PowersOfTwo) {
  expect_length(512, rows);
  expect_length(64, wide_columns);
  expect_length(256, real_rows);
}

TEST_P(FftLengths, EveryOddRadix) {
  expect_length(3 * 5 * 7 * 4, wide_rows);
  expect_length(11 * 13, columns);
  expect_length(9 * 3 * 5, real_columns);
}

TEST_P(FftLengths, LargerPrimeFactors) {
  expect_length(17, columns);
  expect_length(2 * 251, wide_real_rows);
}

TEST_P(FftLengths, Prime1009) {
  expect_forms(1009, {rows, wide_columns, wide_rows, columns, real_rows, wide_real_rows}, 2);
}

TEST_P(FftLengths, Prime65537) {
  expect_forms(65537, {rows, wide_rows, columns, real_rows, wide_real_rows}, 2);
}

TEST_P(FftLengths, TwiceALargePrime) {
  expect_forms(2 * 50021, {real_rows, wide_rows, rows, columns, wide_real_rows}, 2);
}

TEST_P(FftLengths, LongAndSmooth) {
  expect_forms(30000, {columns, rows, real_rows, wide_rows, real_columns}, 1);
  expect_forms(65536, {real_rows, rows, wide_columns, wide_real_rows}, 1);
}

TEST_P(FftLengths, TwoToThe24) {
  // Both precisions and all devices share the reference, which takes seconds.
  static const Array samples = random_array(complex64, {1 << 24});
  static const reference::ComplexTensor spectrum = reference::fourier_transform(samples);
  EXPECT_TRUE(is_accurate(result_of(samples), spectrum));
  if (!info().has_float64) GTEST_SKIP() << "the device has no float64";
  EXPECT_TRUE(is_accurate(result_of(convert(samples, {.dtype = complex128, .device = "cpu"})), spectrum));
}

TEST_P(FftLengths, PlanesOfManyGroups) {
  for (const FftOptions& options : every_kind()) expect_reference(FftCase({143, 512}, options));
  if (device() != "cpu" && !info().is_gpu) return;
  for (const std::int64_t side : {1000, 1009, 1024}) expect_reference(FftCase({side, side}, {}));
}

}  // namespace
}  // namespace faltung::test
