// The GPU's schedules for cards that are not at hand.

#include "ops/fft/gpu/schedule.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "ops/fft/gpu/line_layout.hpp"

namespace faltung::fourier {
namespace {

Device card_with(std::int64_t shared_kibibytes, std::int64_t group_size) {
  return {.memory = Memory::opencl,
          .info = {"opencl:0", "A GPU", "", true, true, true, 8, std::int64_t{4} << 30},
          .architecture = "some",
          .limits = {shared_kibibytes << 10, group_size, 1024, 1 << 30, 1 << 27},
          .rates = {50e9, 500e9, 20e9}};
}

/// Rows and columns of each kind: lengths spread over the octaves, and the powers of every radix.
std::vector<Problem> seeded_problems() {
  std::mt19937 random(1);
  std::vector<std::int64_t> lengths{longest_axis, longest_axis - 1};
  for (int index = 0; index < 60; ++index)
    lengths.push_back(std::llround(std::pow(1e7, static_cast<double>(random()) / 0x1p32)));
  for (const std::int64_t base : {2, 3, 5, 7, 11, 13, 30030}) {
    for (std::int64_t length = base; length <= longest_axis; length *= base) lengths.push_back(length);
  }
  std::vector<Problem> problems;
  for (const std::int64_t length : lengths) {
    const auto kind = static_cast<Kind>(random() % 4);
    const ElementType type = random() % 2 == 0 ? ElementType::float32 : ElementType::float64;
    problems.push_back({kind, type, {3, length}, {1}});
    problems.push_back({kind, type, {length, 3}, {0}});
  }
  return problems;
}

TEST(Schedule, EveryLengthFitsEveryCard) {
  for (const Device& card :
       {card_with(16, 64), card_with(32, 256), card_with(48, 1024), card_with(227, 1024)}) {
    for (const Problem& problem : seeded_problems()) {
      SCOPED_TRACE(fmt::format("{} with {} threads", to_string(problem.shape), card.limits.group_size));
      ASSERT_EQ(fourier::gpu::solver<"native">().objection(problem, card), std::nullopt);
      const std::vector<Recipe> recipes = fourier::gpu::solver<"native">().recipes(problem, card);
      ASSERT_FALSE(recipes.empty());
      for (const Recipe& recipe : recipes) {
        EXPECT_TRUE(std::isfinite(recipe.estimated_seconds) && recipe.estimated_seconds > 0);
        const std::vector<gpu::AxisPass> passes = gpu::schedule(problem, recipe.parameters, card).value();
        EXPECT_EQ(passes.back().output.place, gpu::Place::output);
        for (const gpu::AxisPass& pass : passes) {
          EXPECT_LE(pass.program.shared_bytes, card.limits.shared_bytes);
          EXPECT_LE(pass.program.threads, card.limits.group_size);
          const bool moves_points = pass.done * pass.length < pass.total;
          EXPECT_FALSE(moves_points && pass.input.place == pass.output.place);
        }
      }
    }
  }
}

TEST(Schedule, ATinyCardIsRefusedWithTheCause) {
  const Problem problem{.shape = {1009}, .axes = {0}};
  EXPECT_TRUE(fourier::gpu::solver<"native">()
                  .objection(problem, card_with(0, 16))
                  .value_or("")
                  .ends_with("too small"));
}

TEST(LineLayout, DividersAreExactBelowTwoToThe31) {
  constexpr std::uint64_t largest = (std::uint64_t{1} << 31) - 1;
  for (const std::uint64_t value :
       {1UL, 2UL, 3UL, 7UL, 513UL, 65537UL, 1UL << 30, (1UL << 30) + 1, largest}) {
    const gpu::LineLayout::Divider divider(static_cast<std::int64_t>(value));
    for (const std::uint64_t number : {0UL, value - 1, value, largest / value * value - 1, largest})
      EXPECT_EQ(number * divider.multiplier >> divider.shift, number / value) << number << " / " << value;
  }
}

TEST(LineLayout, TheHostLoopsOverLinesPastTwoToThe31) {
  gpu::AxisPass pass;
  pass.axis = 1;
  const Shape shape{1 << 20, 2, 1 << 12};
  const Strides strides = dense_strides(shape, ElementType::complex64);
  const gpu::LineWalk walk = walk_lines(pass, shape, strides, strides, ElementType::float32);
  EXPECT_EQ(walk.layout.lines, 1 << 12);
  ASSERT_EQ(walk.loops.size(), 1);
  EXPECT_EQ(walk.loops.front().extent, 1 << 20);
}

}  // namespace
}  // namespace faltung::fourier
