#include "opencl/operations.hpp"

#include <algorithm>
#include <cstring>

#include "faltung/faltung.hpp"
#include "reference/fourier.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using enum ElementType;
using Prepare = decltype(Operation::prepare);

/// `call` takes the input, perhaps the output, and the stream.
template <class Call>
Runner either_form(const Call& call) {
  return [call](const ConstView& input, const View* out, Stream stream) -> std::optional<Array> {
    if (out == nullptr) return call(stream, input);
    call(stream, input, *out);
    return std::nullopt;
  };
}

Array taps() { return random_array(float32, {5, 5}, 7); }

std::shared_ptr<ConvolutionPlan> plan_convolution(const ConstView& pattern, const std::string& method,
                                                  const std::string& device) {
  return std::make_shared<ConvolutionPlan>(
      pattern, taps(),
      ConvolutionOptions{
          .boundary = Boundary::reflect, .method = device == "cpu" ? "auto" : method, .device = device});
}

Prepare convolution(const std::string& method) {
  return [method](const ConstView& pattern, const std::string& device) {
    return either_form([plan = plan_convolution(pattern, method, device)](
                           Stream stream, const auto&... views) { return plan->run(views..., stream); });
  };
}

Runner adjoint(const ConstView& pattern, const std::string& device) {
  return either_form([plan = plan_convolution(pattern, "direct", device)](
                         Stream stream, const auto&... views) { return plan->adjoint(views..., stream); });
}

Runner convolution_once(const ConstView& /*pattern*/, const std::string& device) {
  return either_form([device](Stream stream, const ConstView& image, const auto&... out) {
    return convolve(image, taps(), out..., {.method = "direct", .device = device}, stream);
  });
}

Runner conversion(const ConstView& /*pattern*/, const std::string& device) {
  return either_form([device](Stream stream, const auto&... views) {
    return convert(views..., {.dtype = float32, .scale = 2, .transpose = {1, 0}, .device = device}, stream);
  });
}

Prepare transform(const FftOptions& given) {
  return [given](const ConstView& pattern, const std::string& device) {
    FftOptions options = given;
    options.device = device;
    return either_form([plan = std::make_shared<FftPlan>(pattern, options)](
                           Stream stream, const auto&... views) { return plan->run(views..., stream); });
  };
}

Runner transform_once(const ConstView& /*pattern*/, const std::string& device) {
  return either_form(
      [device](Stream stream, const auto&... views) { return fft(views..., {.device = device}, stream); });
}

Runner exact_residues(const ConstView& pattern, const std::string& device) {
  const ExactOptions options{.mode = ExactMode::same, .modulus = 97, .method = "direct", .device = device};
  return either_form([plan = std::make_shared<ExactPlan>(pattern, random_array(int16, {5, 5}, 7), options)](
                         Stream stream, const auto&... views) { return plan->run(views..., stream); });
}

}  // namespace

Array Operation::input(std::uint64_t seed) const { return random_array(input_type, input_shape, seed); }

Array Operation::expected(const ConstView& input) const {
  return prepare(input, "cpu")(input, nullptr, {}).value();
}

std::vector<Operation> operations() {
  const Shape image{40, 52};
  return {{"direct", float32, image, convolution("direct")},
          {"texture", float32, image, convolution("texture")},
          {"spectral", float32, image, convolution("fft")},
          {"adjoint", float32, image, adjoint},
          {"convolve_once", float32, image, convolution_once},
          {"convert", int16, image, conversion},
          {"exact", int16, image, exact_residues},
          {"fourier", complex64, {6, 10}, transform({})},
          {"fourier_real_inverse", complex64, {6, 6}, transform({.inverse = true, .real = true})},
          {"fourier_once", complex64, {6, 10}, transform_once}};
}

Operation operation_named(const std::string& name) {
  const std::vector<Operation> all = operations();
  return *std::ranges::find(all, name, &Operation::name);
}

testing::AssertionResult agree(const ConstView& actual, const ConstView& expected) {
  const double error = reference::relative_error(actual, reference::complex_tensor_of(expected));
  if (error <= 3e-6) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a relative error of " << error;
}

bool are_identical(const ConstView& first, const ConstView& second) {
  return bytes_of(first) == bytes_of(second) &&
         std::memcmp(first.data(), second.data(), bytes_of(first)) == 0;
}

}  // namespace faltung::test
