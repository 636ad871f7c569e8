#include "ops/convolve/known_answer.hpp"

#include <array>
#include <limits>

#include "faltung/convolve.hpp"
#include "memory/known_answer.hpp"

namespace faltung::convolution {
namespace {

/// Lopsided and of rank one, so that every method takes them.
std::array<double, 25> test_taps() {
  constexpr std::array<double, 5> column{8, 9, 13, 11, 15};
  constexpr std::array<double, 5> row{14, 8, 10, 15, 9};
  std::array<double, 25> taps{};
  for (std::size_t index = 0; index < taps.size(); ++index) taps[index] = column[index / 5] * row[index % 5];
  return taps;
}

/// Wide enough for both inner tiles and those at an edge.
Array test_image(ElementType type) { return test_pattern(type, {90, 300}, 64, 127); }

template <class Real>
void test_sums(const std::string& device, const std::string& method) {
  constexpr bool is_wide = std::is_same_v<Real, double>;
  const Array image = test_image(element_type_of<Real>());
  const std::array taps = test_taps();
  const ConstView kernel(taps.data(), {5, 5});
  ConvolutionPlan own(image, kernel, {.boundary = Boundary::reflect, .method = method, .device = device});
  ConvolutionPlan right(image, kernel, {.boundary = Boundary::reflect, .method = "direct", .device = "cpu"});
  require_answer(own.run(image), right.run(image), {.of_largest = is_wide ? 1e-13 : 2e-5});
  // A bright sample and a missing one wake the kernels that mend a transform's results.
  image.data<Real>()[20 * 300 + 40] = is_wide ? 1e15 : 1e9;
  image.data<Real>()[70 * 300 + 250] = std::numeric_limits<Real>::quiet_NaN();
  require_answer(own.run(image), right.run(image), {.of_itself = is_wide ? 2e-9 : 2e-3});
}

void test_gradients(const std::string& device, const std::string& /*method*/) {
  const Array image = test_image(ElementType::float32);
  const Array cotangent = test_pattern(ElementType::float32, image.shape(), 1, 9, 2);
  const std::array taps = test_taps();
  const auto gradients_on = [&](const std::string& id) {
    ConvolutionPlan plan(image, ConstView(taps.data(), {5, 5}),
                         {.boundary = Boundary::reflect, .method = "direct", .device = id});
    const Array in_kernel(ElementType::float32, {5, 5});
    plan.kernel_gradient(image, cotangent, in_kernel);
    return std::pair(plan.adjoint(cotangent), in_kernel);
  };
  const auto own = gradients_on(device);
  const auto right = gradients_on("cpu");
  require_answer(own.first, right.first, {.of_largest = 2e-5});
  require_answer(own.second, right.second, {.of_largest = 2e-5});
}

}  // namespace

const KernelFamily float32_family{"convolve", test_sums<float>};
const KernelFamily float64_family{"convolve in float64", test_sums<double>};
const KernelFamily gradient_family{"gradients", test_gradients};

}  // namespace faltung::convolution
