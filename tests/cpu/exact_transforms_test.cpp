#include <random>

#include "cpu/every_target.hpp"
#include "exact/solver.hpp"
#include "ntt/modular.hpp"
#include "runtime/cpu/cpu.hpp"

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
  for (const Solver* solver : {&cpu_ntt_solver, &cpu_galois_solver}) {
    for (const Recipe& recipe : solver->recipes(problem, cpu_device())) {
      const auto executor = solver->build(problem, recipe.parameters, cpu_device());
      Terms out(expected.size(), 1);
      executor->hold({.base = b.data()}, {});
      EXPECT_TRUE(executor->run({.base = a.data()}, {.base = out.data()}, {}) && out == expected)
          << solver->method << " of length " << recipe.parameters.at("length") << " modulo "
          << problem.modulus;
    }
  }
}

TEST_P(ExactTransforms, ResiduesAgreeWithSchoolbook) {
  std::mt19937_64 random(1);
  // 7681 has no root of order 1024, so its leaves are longer.
  for (const std::uint64_t modulus : Terms{2, 7681, 998244353, 1000000007, 2113929217, ~std::uint64_t{58}}) {
    for (const auto& [a_size, b_size] : {std::pair{1, 1}, {300, 211}, {9, 4300}}) {
      const ntt::Ring ring{modulus};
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
  for (const auto& [longer, shorter] : {std::pair{20000, 12000}, {9000, 30}}) {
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

}  // namespace
}  // namespace faltung::exact
