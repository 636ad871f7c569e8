#include "ops/fft/known_answer.hpp"

#include "faltung/fft.hpp"
#include "memory/known_answer.hpp"

namespace faltung::fourier {
namespace {

/// One axis takes mixed radices, and the other a power of two and the split of a real transform.
template <ElementType Type>
void test_transform(const std::string& device, const std::string& method) {
  const Array samples = test_pattern(Type, {30, 128}, -100, 100);
  require_answer(fft(samples, {.real = true, .method = method, .device = device}),
                 fft(samples, {.real = true, .device = "cpu"}),
                 {.of_largest = Type == ElementType::float64 ? 1e-13 : 1e-5});
}

}  // namespace

const KernelFamily float32_family{"fft", test_transform<ElementType::float32>};
const KernelFamily float64_family{"fft in float64", test_transform<ElementType::float64>};

}  // namespace faltung::fourier
