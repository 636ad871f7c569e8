/// What the planner is told about a transform, for devices and wisdom that the conformance suite cannot have.

#include "ops/fft/solver.hpp"

#include <gtest/gtest.h>

#include "ops/fft/reduction.hpp"
#include "runtime/cpu/cpu.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::fourier {
namespace {

using enum ElementType;

Problem problem_of(ElementType type, const Shape& shape, const FftOptions& options = {},
                   const Strides& strides = {}) {
  const std::byte unread{};
  return reduce(ConstView(&unread, type, shape, strides), options).problem;
}

Signature signature_of(const Problem& problem) {
  return planner.search(problem, cpu_device(), "auto").problem;
}

TEST(FftSearch, Float64NeedsADeviceThatHasIt) {
  test::FakeAccelerator card;
  card.memory = Memory::opencl;
  for (const ElementType type : {int32, float64, complex128}) {
    const std::string objection = planner.objection_to("auto", problem_of(type, {8}), card).value_or("");
    EXPECT_NE(objection.find("no float64"), std::string::npos) << objection;
  }
}

TEST(FftSearch, ProblemsThatLieAlikeInMemoryShareWisdom) {
  const Signature rows = signature_of(problem_of(complex64, {6, 10}, {.axes = {1}}));
  EXPECT_EQ(rows, signature_of(problem_of(complex64, {10, 6}, {.axes = {0}}, {8, 80})));
  EXPECT_EQ(rows,
            signature_of(problem_of(uint8, {6, 7}, {.inverse = true, .shape = {10}, .norm = Norm::ortho})));
  EXPECT_NE(rows, signature_of(problem_of(complex64, {6, 10}, {.axes = {0}})));
  EXPECT_NE(rows, signature_of(problem_of(float32, {6, 10}, {.real = true, .axes = {1}})));
  EXPECT_NE(rows, signature_of(problem_of(complex128, {6, 10}, {.axes = {1}})));
}

TEST(FftSearch, WisdomForALengthPastTheLimitReachesNoSolver) {
  const Search search = planner.search(problem_of(complex64, {8}), cpu_device(), "auto");
  EXPECT_FALSE(search.enumerate(Shape{16}).empty());
  EXPECT_TRUE(search.enumerate(Shape{2 * longest_axis}).empty());
}

}  // namespace
}  // namespace faltung::fourier
