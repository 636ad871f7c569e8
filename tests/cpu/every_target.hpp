#pragma once

#include <gtest/gtest.h>

#include <cstdint>

#include "runtime/cpu/targets.hpp"

namespace faltung::test {

/// Runs a test once for each instruction set that is compiled in and that this machine has.
class OnEveryTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace faltung::test

#define FALTUNG_ON_EVERY_TARGET(Suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return hwy::TargetName(target.param); })
