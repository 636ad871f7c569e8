#include "ops/deconvolve/known_answer.hpp"

#include <array>

#include "faltung/deconvolve.hpp"
#include "memory/known_answer.hpp"

namespace faltung::deconvolution {
namespace {

void test_iterations(const std::string& device, const std::string& /*method*/) {
  const Array image = test_pattern(ElementType::float32, {40, 70}, 50, 250);
  constexpr std::array<float, 9> taps{0, 2, 1, 3, 9, 2, 1, 4, 0};
  const auto restored_on = [&](const std::string& id) {
    return deconvolve(image, ConstView(taps.data(), {3, 3}), {.iterations = 4, .tv = 0.002, .device = id});
  };
  require_answer(restored_on(device), restored_on("cpu"), {.of_largest = 1e-3});
}

}  // namespace

const KernelFamily step_family{"deconvolve", test_iterations};

}  // namespace faltung::deconvolution
