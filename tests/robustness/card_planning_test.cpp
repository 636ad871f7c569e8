// What the planner offers on cards that are not at hand, at sizes too large to run. The suites of convolution
// and of the FFT's schedule do the same for theirs.

#include <gtest/gtest.h>

#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "robustness/cards.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

constexpr std::array exponents{21'701, 1'257'787, 20'996'011, 77'936'863, 136'279'841, 332'192'831};

Device large_card() {
  return {.memory = Memory::cuda,
          .info = {"cuda:0", "A card", "", true, true, true, 46, std::int64_t{24} << 30},
          .architecture = "sm_80",
          .limits = {163 << 10, 1024, 4096, std::int64_t{24} << 30, 1 << 27},
          .rates = {400e9, 10e12, 5e12},
          .capabilities = {.starts_groups_in_order = true}};
}

class CardPlanning : public testing::TestWithParam<Card> {
 protected:
  void expect_to_fit(const ProgramSource& program) const {
    EXPECT_LE(program.shared_bytes, device.limits.shared_bytes) << program.entry;
    EXPECT_LE(program.threads, device.limits.group_size) << program.entry;
  }

  const PrivateCache cache;
  const FakeAccelerator device{GetParam().imposed_on(large_card())};
};

TEST_P(CardPlanning, EveryExactRecipeFits) {
  const std::byte unread{};
  for (const std::int64_t terms : {100, 3 << 10, 1 << 16, 5 << 17}) {
    const ConstView line(&unread, ElementType::uint64, {terms});
    for (const exact::Reduction& reduction :
         {exact::reduce(line, line, {.modulus = 998'244'353}),
          exact::reduce(line, line, {.modulus = ~std::uint64_t{0}}), exact::reduce_product(line, line)}) {
      const std::vector<Candidate> candidates =
          exact::product_planner.enumerate(reduction.problem, device, "auto");
      EXPECT_FALSE(candidates.empty());
      for (const Candidate& candidate : candidates)
        (void)exact::product_planner.build(candidate, reduction.problem, device);
    }
  }
  for (const ProgramSource& program : device.compiled()) expect_to_fit(program);
}

TEST_P(CardPlanning, EveryExponentHasAMethodThatIsNotOfSlowFloat64) {
  using mersenne::Safety;
  for (const Safety safety : {Safety::statistical, Safety::guaranteed}) {
    for (const std::int64_t exponent : exponents) {
      const std::vector<Candidate> ranking =
          mersenne::rank({exponent, safety}, device, "auto", Effort::estimate);
      EXPECT_NE(ranking.front().method, "float64-m31") << exponent;
    }
  }
}

TEST_P(CardPlanning, EveryMersenneRecipeFits) {
  for (const std::int64_t exponent : {exponents[0], exponents[1], exponents[2]}) {
    const mersenne::Problem problem{exponent, mersenne::Safety::statistical};
    for (const std::string& method : methods_of(mersenne::planner, device.info.id)) {
      for (const Candidate& candidate : mersenne::planner.enumerate(problem, device, method))
        (void)mersenne::planner.build(candidate, problem, device);
    }
  }
  const mersenne::Problem wavefront{136'279'841, mersenne::Safety::statistical};
  (void)mersenne::planner.build(mersenne::rank(wavefront, device, "auto", Effort::estimate).front(),
                                wavefront, device);
  for (const ProgramSource& program : device.compiled()) expect_to_fit(program);
}

TEST(ShippedTuning, ChoosesTheMersenneRecipeAlsoAtANamedLength) {
  const PrivateCache cache;
  const FakeAccelerator h100{{.memory = Memory::cuda,
                              .info = {"cuda:0", "H100", "", true, true, true, 132, std::int64_t{79} << 30},
                              .architecture = "sm_90",
                              .limits = {227 << 10, 1024, 4096, std::int64_t{79} << 30, 1 << 27},
                              .rates = {2950e9, 33.4e12, 16.7e12},
                              .capabilities = {.starts_groups_in_order = true}}};
  for (const std::int64_t exponent : {77'936'863, 136'279'841, 332'192'831}) {
    for (const char* method : {"m31-m61", "float64-m31"}) {
      mersenne::Problem problem{exponent, mersenne::Safety::statistical};
      const Parameters best = mersenne::rank(problem, h100, method, Effort::estimate).front().parameters;
      problem.least_length = problem.most_length = best.at("length");
      EXPECT_EQ(mersenne::rank(problem, h100, method, Effort::estimate).front().parameters, best);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CardPlanning, testing::ValuesIn(cards()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace faltung::test
