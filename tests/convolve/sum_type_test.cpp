// The objection is both the refusal of a named device and what makes the device "auto" pass over one.

#include <gtest/gtest.h>

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"
#include "recipes.hpp"
#include "support/fake_accelerator.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

TEST(WideIntegerResults, NeedADeviceWithFloat64) {
  using enum ElementType;
  Device card = typical_gpu();
  card.info.has_float64 = false;
  const FakeAccelerator device(card);
  const auto objection_for = [&](ElementType result) {
    const Reduction reduction =
        reduce(random_array(uint8, {20, 37}), random_array(float32, {3, 3}), {.dtype = result});
    return planner.objection_to("auto", reduction.problem, device).value_or("");
  };
  for (const ElementType wide : {int32, uint32, int64, uint64})
    EXPECT_EQ(objection_for(wide), "the device has no float64");
  for (const ElementType narrow : {int16, uint16, float32}) EXPECT_EQ(objection_for(narrow), "");
}

}  // namespace
}  // namespace faltung::test
