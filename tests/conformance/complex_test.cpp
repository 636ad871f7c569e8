#include "complex_values.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Complex);

void expect_complex_result(const ConstView& out, const ConstView& image, const ConstView& kernel,
                           ConvolutionOptions options) {
  const std::complex<double> i(0, 1);
  const double fill = options.fill;
  options.dtype.reset();
  const auto actual = complex_values_of(out);
  std::vector<std::complex<double>> exact(actual.size());
  for (const int image_part : {0, 1}) {
    for (const int kernel_part : {0, 1}) {
      options.fill = image_part == 0 ? fill : 0;
      const auto term =
          reference::convolve(part_of(image, image_part), part_of(kernel, kernel_part), options).exact.values;
      const auto unit = (image_part == 0 ? 1 : i) * (kernel_part == 0 ? 1 : options.correlate ? -i : i);
      for (std::size_t index = 0; index < exact.size(); ++index) exact[index] += unit * term.at(index);
    }
  }
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < exact.size(); ++index) {
    error += std::norm(actual[index] - exact[index]);
    size += std::norm(exact[index]);
  }
  EXPECT_LE(std::sqrt(error / size), out.type() == complex128 ? 2e-14 : 3e-6);
}

TEST_P(Complex, EitherOperandMayBeComplex) {
  for (const auto& [image_type, kernel_type] :
       {std::pair(complex64, complex128), {complex64, float32}, {float32, complex64}, {float32, float32}}) {
    for (const bool correlate : {false, true}) {
      const Array image = random_array(image_type, {2, 40, 70});
      const Array kernel = random_array(kernel_type, {3, 3}, 2);
      ConvolutionOptions options{.fill = 0.5, .correlate = correlate};
      if (image_type == kernel_type) options.dtype = complex64;
      const Array out = result_of(image, kernel, options);
      ASSERT_EQ(out.type(), complex64);
      expect_complex_result(out, image, kernel, options);
    }
  }
}

TEST_P(Complex, VolumesTakeEitherKindOfKernel) {
  const Array image = random_array(complex64, {2, 5, 70, 200});
  for (const ElementType kernel_type : {complex64, float32}) {
    const Array kernel = random_array(kernel_type, {3, 4, 5}, 2);
    for (const ConvolutionOptions& options :
         {ConvolutionOptions{.boundary = Boundary::reflect}, {.fill = 0.5}})
      expect_complex_result(result_of(image, kernel, options), image, kernel, options);
    const ConstView one(image.data(), complex64, {5, 70, 200});
    expect_complex_result(result_of(one, kernel), one, kernel, {});
  }
}

TEST(ComplexVolume, TakesManyRealTapsAsComplex) {
  const Array image = random_array(complex64, {9, 12, 40});
  const Array kernel = random_array(float32, {7, 7, 7}, 2);
  for (const char* method : {"direct", "fft"})
    expect_complex_result(convolve(image, kernel, {.method = method, .device = "cpu"}), image, kernel, {});
}

TEST_P(Complex, DoublePrecisionOnTheHostStaysDouble) {
  const Array image = random_array(complex128, {40, 70});
  const Array kernel = random_array(complex128, {3, 3}, 2);
  const Array out = convolve(image, kernel, on_target({.boundary = Boundary::wrap}));
  ASSERT_EQ(out.type(), complex128);
  expect_complex_result(out, image, kernel, {.boundary = Boundary::wrap});
}

TEST_P(Complex, NormalisingDividesByTheComplexSum) {
  const Array out = result_of(flat_array({40, 70}, 2), random_array(complex64, {3, 3}),
                              {.boundary = Boundary::wrap, .normalize = true});
  for (const auto& value : complex_values_of(out)) ASSERT_LE(std::abs(value - 2.0), 1e-4);
}

TEST_P(Complex, ARealResultTypeIsRefused) {
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "complex result", [&] {
    (void)result_of(random_array(complex64, {4, 4}), flat_array({3, 3}, 1), {.dtype = float32});
  }));
}

}  // namespace
}  // namespace faltung::test
