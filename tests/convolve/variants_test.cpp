#include <gtest/gtest.h>

#include "recipes.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

using Case = std::tuple<std::string, Variant>;

std::string name_of_case(const testing::TestParamInfo<Case>& each) {
  return as_test_name(std::get<0>(each.param) + "_" + std::get<1>(each.param).name);
}

class Variants : public testing::TestWithParam<Case> {};
// The suite's name sends it through Oclgrind and compute-sanitizer too.
class SanitizedVariants : public Variants {};

// Transforms pass over padding that is zero.
TEST_P(Variants, KeepTheErrorBound) {
  for (const Boundary boundary : {Boundary::reflect, Boundary::constant})
    expect_right(std::get<1>(GetParam()), std::get<0>(GetParam()), boundary);
}

TEST_P(SanitizedVariants, KeepTheErrorBound) {
  expect_right(std::get<1>(GetParam()), std::get<0>(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Every, Variants,
                         testing::Combine(testing::ValuesIn(accelerators_under_test()),
                                          testing::ValuesIn(variants())),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Every, SanitizedVariants,
                         testing::Combine(testing::ValuesIn(accelerators_under_test()),
                                          testing::ValuesIn(small_variants())),
                         name_of_case);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Variants);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SanitizedVariants);

}  // namespace
}  // namespace faltung::test
