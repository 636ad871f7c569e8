#include <random>

#include "cpu/every_target.hpp"
#include "ops/exact/cpu/transform_executor.hpp"
#include "runtime/cpu/cpu.hpp"
#include "transform/field/modular.hpp"

namespace faltung::exact {
namespace {

using Terms = std::vector<std::uint64_t>;

class ExactTransforms : public test::OnEveryTarget {};
FALTUNG_ON_EVERY_TARGET(ExactTransforms);

Problem lines(std::int64_t a, std::int64_t b, ElementType type, std::uint64_t largest, Result result) {
  return {.a = {{1, 1, a}, type, largest},
          .b = {{1, 1, b}, type, largest},
          .output = {1, 1, a + b - 1},
          .result = result};
}

void expect_of_every_recipe(const Problem& problem, Terms a, Terms b, const Terms& expected) {
  for (const std::string_view method : {"ntt", "galois"}) {
    for (const Recipe& recipe : planner.solver(method, cpu_device()).recipes(problem, cpu_device())) {
      const auto executor =
          planner.solver(method, cpu_device()).build(problem, recipe.parameters, cpu_device());
      Terms out(expected.size(), 1);
      executor->hold({.base = b.data()}, {});
      EXPECT_TRUE(executor->run({.base = a.data()}, {.base = out.data()}, {}) && out == expected)
          << method << " of length " << recipe.parameters.at("length") << " modulo " << problem.modulus;
    }
  }
}

TEST_P(ExactTransforms, ResiduesAgreeWithSchoolbook) {
  std::mt19937_64 random(1);
  // 7681 has no root of order 1024, so its leaves are longer.
  for (const std::uint64_t modulus : Terms{2, 7681, 998244353, 1000000007, 2113929217, ~std::uint64_t{58}}) {
    for (const auto& [a_size, b_size] : {std::pair{1, 1}, {300, 211}, {9, 4300}}) {
      const field::Ring ring{modulus};
      Terms a(a_size, modulus - 1);
      Terms b(b_size);
      for (std::uint64_t& term : b) term = random() % modulus;
      for (int i = 0; i < a_size; i += 2) a[i] = random() % modulus;
      Terms sums(a_size + b_size - 1);
      for (int i = 0; i < a_size; ++i) {
        for (int j = 0; j < b_size; ++j) sums[i + j] = ring.add(sums[i + j], ring.mul(a[i], b[j]));
      }
      Problem problem = lines(a_size, b_size, ElementType::uint64, modulus - 1, Result::residues);
      problem.modulus = modulus;
      expect_of_every_recipe(problem, a, b, sums);
    }
  }
}

TEST_P(ExactTransforms, CarriesCrossTilesChunksAndThreads) {
  for (const auto& [longer, shorter] : {std::pair{10000, 6000}, {9000, 30}}) {
    const Terms a(longer, ~std::uint64_t{0});
    const Terms b(shorter, ~std::uint64_t{0});
    // (B^m - 1) (B^n - 1) = B^(m + n) - B^m - B^n + 1.
    Terms product(longer + shorter, ~std::uint64_t{0});
    std::fill_n(product.begin(), shorter, 0);
    product[0] = 1;
    --product[longer];
    expect_of_every_recipe(
        lines(2 * std::ssize(a), 2 * std::ssize(b), ElementType::uint32, 0xffffffff, Result::limbs), a, b,
        product);
  }
}

TEST_P(ExactTransforms, TheLongestLeavesWorkInEveryField) {
  // Only lines of hundreds of millions of terms would choose them.
  constexpr std::int64_t size = 3000;
  constexpr std::uint64_t term = ~std::uint64_t{0};
  Problem problem = lines(size, size, ElementType::uint64, term - 1, Result::residues);
  problem.modulus = term;
  const auto executor =
      cpu::make_transform_executor(problem, {3, 2048, field::LineShape::longest_leaf},
                                   {754974721, 2013265921, field::mersenne_31, field::mersenne_61}, 0);
  Terms minus_ones(size, term - 1);
  Terms out(2 * size - 1);
  executor->hold({.base = minus_ones.data()}, {});
  ASSERT_TRUE(executor->run({.base = minus_ones.data()}, {.base = out.data()}, {}));
  for (std::int64_t i = 0; i < std::ssize(out); ++i)
    ASSERT_EQ(out[i], std::min(i + 1, 2 * size - 1 - i)) << i;
}

TEST(ExactTransformRecipes, ThereArePrimesForTheLongestLine) {
  Problem problem =
      lines(longest_line / 2, longest_line / 2, ElementType::int64, std::uint64_t{1} << 63, Result::integers);
  problem.a.may_be_negative = true;
  EXPECT_FALSE(cpu::solver<"ntt">().recipes(problem, cpu_device()).empty());
  EXPECT_FALSE(cpu::solver<"galois">().recipes(problem, cpu_device()).empty());
}

}  // namespace
}  // namespace faltung::exact
