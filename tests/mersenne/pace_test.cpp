#include "program/pace.hpp"

#include <gtest/gtest.h>

namespace faltung::bench {
namespace {

mersenne::Progress at(std::int64_t iteration) { return {.iteration = iteration, .total = 10'000}; }

TEST(Pace, LeavesOutTheSetUpAndTheClosingCheck) {
  Pace pace;
  pace.note(at(0), 0);
  pace.note(at(1000), 5);
  pace.note(at(9000), 6);
  pace.note(at(9000), 7);
  pace.note(at(10'000), 9);
  EXPECT_EQ(pace.microseconds(), 125);
}

TEST(Pace, NeedsTwoReportsFromWithinTheTest) {
  Pace pace;
  pace.note(at(0), 0);
  pace.note(at(16), 1);
  pace.note(at(10'000), 2);
  EXPECT_EQ(pace.microseconds(), std::nullopt);
}

}  // namespace
}  // namespace faltung::bench
