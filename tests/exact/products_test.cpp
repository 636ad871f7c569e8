#include <gmp.h>

#include <algorithm>
#include <future>

#include "target.hpp"
#include "transform/field/modular.hpp"

namespace faltung::test {
namespace {

constexpr std::uint64_t all_ones = ~std::uint64_t{0};

FALTUNG_EXACT_SUITE(Products, Serves::products);

TEST_P(Products, BalancedAndUnbalancedEqualGmps) {
  std::vector<std::pair<int, int>> sizes{{64, 64}, {127, 1}, {3, 125}, {1, 1}};
  if (!compiles_slowly())
    sizes.insert(sizes.end(), {{2, 1}, {5, 4}, {1000, 999}, {40'000, 7}, {300, 50'000}});
  if (!compiles_slowly() && method() != "direct") sizes.emplace_back(150'000, 140'001);
  for (const auto& [a, b] : sizes) {
    EXPECT_TRUE(multiplies(random_words(a), random_words(b, 1)));
    EXPECT_TRUE(multiplies(Words(a, all_ones), Words(b, all_ones)));
  }
}

// (2^n - 1)(2^n + 1) is all ones, and 2^n - 1 over 3, plus one, times 3 carries from end to end.
TEST_P(Products, CarriesRunTheWholeLength) {
  std::vector<std::int64_t> sizes{63};
  // A device's transforms share their carries, so where a length is dear, one of them takes the long ones.
  if (!compiles_slowly() || method() == "ntt") sizes.push_back(method() == "direct" ? 575 : 70'000);
  for (const std::int64_t size : sizes) {
    Words ends(size + 1);
    ends.front() = ends.back() = 1;
    EXPECT_TRUE(multiplies(Words(size, all_ones), ends));
    Words third(2 * size, all_ones / 3);
    ++third.front();
    EXPECT_TRUE(multiplies(third, {3}));
  }
}

TEST_P(Products, SignsFollowTheRuleAndZeroHasNone) {
  const Array some = placed(view_of(random_words(64)));
  const Array zero = placed(view_of(Words(64)));
  const Array none(uint64, {0}, device());
  for (const bool a : {false, true}) {
    for (const bool b : {false, true}) {
      EXPECT_EQ(multiply({some, a}, {some, b}, forced_product()).is_negative, a != b);
      for (const auto& [first, second] : {std::pair(some, zero), {none, some}, {some, none}, {none, none}}) {
        const Integer product = multiply({first, a}, {second, b}, forced_product());
        EXPECT_FALSE(product.is_negative);
        EXPECT_EQ(words_of(product.limbs), Words(first.size() + second.size()));
      }
    }
  }
}

TEST_P(Products, APlanTakesAnyLayoutAndSquares) {
  const Words a = random_words(64);
  const Words b = random_words(64, 1);
  for (const std::string& home : {device(), std::string("cpu")}) {
    MultiplyPlan plan(Array(uint64, {64}, home), Array(uint64, {64}, home), forced_product());
    EXPECT_EQ(plan.method(), method());
    EXPECT_EQ(plan.device(), device());
    for (const Arrangement& layout : {Arrangement{.margin = 1},
                                      {.margin = 2, .step = 3, .reversed = true},
                                      {.margin = 1, .shift_bytes = home == "cpu" ? 3 : 8}}) {
      const GuardedArray first(view_of(a), layout, home);
      const GuardedArray second(view_of(b), layout, home);
      const GuardedArray out(uint64, {128}, layout, home);
      plan.run(first.view(), second.view(), out.view());
      EXPECT_TRUE(same_words(words_of(out.elements()), gmp_product(a, b)));
      plan.run(first.view(), first.view(), out.view());
      EXPECT_TRUE(same_words(words_of(out.elements()), gmp_product(a, a)));
      EXPECT_TRUE(out.guards_intact());
    }
  }
}

FALTUNG_EXACT_SUITE(ProductSanitized, Serves::products);

TEST_P(ProductSanitized, AllOnes) { EXPECT_TRUE(multiplies(Words(65, all_ones), Words(63, all_ones))); }

class OnLargeGpu : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const auto info = find_device_info(GetParam());
    ASSERT_TRUE(info);
    if (!info->is_gpu || info->memory_bytes < std::int64_t{32} << 30)
      GTEST_SKIP() << "needs a GPU with 32 GiB";
  }

  static Words product_of(const Words& a, const Words& b) {
    return words_of(multiply({view_of(a)}, {view_of(b)}, {.device = GetParam()}).limbs);
  }
};

using ExactHuge = OnLargeGpu;
INSTANTIATE_TEST_SUITE_P(, ExactHuge, testing::ValuesIn(devices_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });

TEST_P(ExactHuge, PolynomialsOf2To24TermsMultiplyAtRandomPoints) {
  constexpr field::Ring ring{998'244'353};
  const auto value_at = [&](const Words& terms, std::uint64_t point) {
    std::uint64_t value = 0;
    for (auto term = terms.rbegin(); term != terms.rend(); ++term)
      value = (value * point + *term % ring.modulus) % ring.modulus;
    return value;
  };
  const Words a = random_words(1 << 24);
  const Words b = random_words(1 << 24, 1);
  const Words product =
      words_of(convolve_exact(view_of(a), view_of(b), {.modulus = ring.modulus, .device = GetParam()}));
  ASSERT_EQ(product.size(), 2 * a.size() - 1);
  EXPECT_LT(std::ranges::max(product), ring.modulus);
  for (const std::uint64_t word : random_words(4)) {
    const std::uint64_t point = word % ring.modulus;
    EXPECT_EQ(value_at(product, point), ring.mul(value_at(a, point), value_at(b, point)));
  }
}

TEST_P(ExactHuge, IntegersOf2To33BitsMultiplyModuloSeveralPrimes) {
  const Words a = random_words(1 << 27);
  const Words b = random_words(1 << 27, 1);
  const Words product = product_of(a, b);
  for (const std::uint64_t prime : {all_ones - 58, all_ones - 82, all_ones - 94}) {
    const auto residue = [&](const Words& limbs) {
      return mpn_mod_1(limbs.data(), std::ssize(limbs), prime);
    };
    EXPECT_EQ(residue(product), field::Ring{prime}.mul(residue(a), residue(b)));
  }
}

// GMP multiplies each quarter of one by each quarter of the other, on a thread each.
TEST_P(ExactHuge, IntegersOf2To32BitsGiveGmpsProduct) {
  constexpr std::int64_t limbs = 1 << 26;
  constexpr std::int64_t quarter = limbs / 4;
  const Words a = random_words(limbs);
  const Words b = random_words(limbs, 1);
  std::vector<std::future<Words>> parts(16);
  for (int part = 0; part < 16; ++part) {
    parts[part] = std::async(std::launch::async, [&, part] {
      Words product(2 * quarter);
      mpn_mul_n(product.data(), &a[part / 4 * quarter], &b[part % 4 * quarter], quarter);
      return product;
    });
  }
  const Words product = product_of(a, b);
  Words expected(2 * limbs);
  for (int part = 0; part < 16; ++part) {
    const std::int64_t shift = (part / 4 + part % 4) * quarter;
    mpn_add(&expected[shift], &expected[shift], 2 * limbs - shift, parts[part].get().data(), 2 * quarter);
  }
  EXPECT_TRUE(same_words(product, expected));
}

}  // namespace
}  // namespace faltung::test
