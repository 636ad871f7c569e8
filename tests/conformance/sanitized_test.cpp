/// Problems small enough for Oclgrind and compute-sanitizer. Dense arrays fill their allocations, so those
/// tools see any access past an edge.

#include <limits>

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Sanitized);

TEST_P(Sanitized, SeveralTiles) {
  expect_reference(random_array(float32, {70, 132}, 1), random_array(float32, {3, 3}, 2),
                   {.boundary = Boundary::reflect});
}

TEST_P(Sanitized, OddSizesInABatch) {
  expect_reference(random_array(float32, {2, 9, 13}, 1), random_array(float32, {4, 6}, 2),
                   {.mode = Mode::full, .fill = 2});
}

TEST_P(Sanitized, KernelLargerThanTheImage) {
  expect_reference(random_array(float32, {5, 7}, 1), random_array(float32, {13, 13}, 2),
                   {.boundary = Boundary::mirror});
}

TEST_P(Sanitized, StridedBytes) {
  expect_reference(random_array(uint8, {9, 21}, 1), random_array(float32, {3, 3}, 2),
                   {.boundary = Boundary::wrap, .dtype = uint8},
                   {"reversed and stepped", false, {.reversed = true}, {.step = 2}});
}

TEST_P(Sanitized, ExceptionalSamples) {
  const Array image = random_array(float32, {9, 13}, 1);
  image.data<float>()[0] = std::numeric_limits<float>::quiet_NaN();
  image.data<float>()[image.size() - 1] = -1e30F;
  expect_reference(image, random_array(float32, {3, 3}, 2));
}

TEST_P(Sanitized, Volume) {
  expect_reference(random_array(float32, {3, 5, 9}, 1), random_array(float32, {3, 4, 5}, 2),
                   {.boundary = Boundary::nearest});
}

}  // namespace
}  // namespace faltung::test
