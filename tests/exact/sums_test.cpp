// Most operands here have a full convolution of just under 256 terms, so that their programs are shared.

#include "target.hpp"

namespace faltung::test {
namespace {

using enum ExactMode;

constexpr std::uint64_t all_ones = ~std::uint64_t{0};
constexpr Int128 two_to_63 = Int128{1} << 63;
constexpr std::array patterns{Pattern::random, Pattern::highest, Pattern::lowest, Pattern::alternating};

/// The values, then zeros.
Terms line_of(ElementType type, std::vector<Int128> values) {
  values.resize(128);
  return {type, {128}, values};
}

FALTUNG_EXACT_SUITE(ExactSums, Serves::convolutions);

TEST(ExactOracle, GivesTheSumsWorkedByHand) {
  const Terms a{int8, {4}, {1, -2, 3, 4}};
  const auto sums = [&](const std::vector<Int128>& b, const ExactOptions& options) {
    const Words words = expected_sums(a, {int8, {std::ssize(b)}, b}, options).words;
    return std::vector<std::int64_t>(words.begin(), words.end());
  };
  using Line = std::vector<std::int64_t>;
  EXPECT_EQ(sums({5, 6}, {}), (Line{5, -4, 3, 38, 24}));
  EXPECT_EQ(sums({5, 6}, {.mode = same}), (Line{-4, 3, 38, 24}));
  EXPECT_EQ(sums({5, 6}, {.mode = valid}), (Line{-4, 3, 38}));
  EXPECT_EQ(sums({5, 6, 0, 0}, {.mode = cyclic}), (Line{29, -4, 3, 38}));
  EXPECT_EQ(sums({5, 6, 0, 0}, {.mode = negacyclic}), (Line{-19, -4, 3, 38}));
  EXPECT_EQ(sums({5, 6}, {.modulus = 7}), (Line{5, 3, 3, 3, 3}));
}

TEST_P(ExactSums, EveryModeOnOneToThreeAxes) {
  const std::vector<std::pair<Shape, Shape>> linear{
      {{240}, {16}}, {{12, 14}, {5, 3}}, {{3, 6, 6}, {2, 3, 3}}};
  const std::vector<Shape> wrapped{{127}, {7, 10}, {3, 4, 4}};
  const auto holds = [](const Shape& a, const Shape& b, ExactMode mode) {
    EXPECT_TRUE(convolves(make_terms(int64, a, Pattern::random, 1 << 20),
                          make_terms(int64, b, Pattern::random, 1 << 20, 1), {.mode = mode}));
    EXPECT_TRUE(convolves(make_terms(int64, a), make_terms(int64, b, Pattern::random, all_ones, 1),
                          {.mode = mode, .modulus = 1'000'000'007}));
  };
  for (const auto& [a, b] : linear) {
    for (const ExactMode mode : {full, same, valid}) {
      holds(a, b, mode);
      holds(b, a, mode);
    }
  }
  for (const ExactMode mode : {cyclic, negacyclic}) {
    for (const Shape& shape : wrapped) holds(shape, shape, mode);
    holds({256}, {256}, mode);
  }
}

TEST_P(ExactSums, EveryTypeAtItsExtremes) {
  for (const ElementType type : {boolean, int8, uint8, int16, uint16, int32, uint32, int64, uint64}) {
    const std::uint64_t other = size_of(type) < 8 ? 1000 : 1;
    for (const Pattern pattern : patterns) {
      const Terms terms = make_terms(type, {128}, pattern);
      EXPECT_TRUE(convolves(terms, make_terms(type, {128}, pattern, other, 1)));
      EXPECT_TRUE(convolves(make_terms(type, {128}, pattern, other, 1), terms));
      EXPECT_TRUE(convolves(terms, terms, {.modulus = 998'244'353}));
    }
  }
  EXPECT_TRUE(convolves(make_terms(uint8, {128}), make_terms(int32, {128})));
}

TEST_P(ExactSums, EveryKindOfModulus) {
  for (const std::uint64_t modulus :
       Words{2, 3, 1'000'000, 998'244'353, 1'000'000'007, 2'013'265'921, all_ones >> 33, 1UL << 32,
             all_ones >> 3, 1UL << 63, all_ones - 58, all_ones}) {
    const Terms maximal = make_terms(int64, {128}, Pattern::lowest, 1);
    for (const ExactMode mode : {full, negacyclic}) {
      const ExactOptions options{.mode = mode, .modulus = modulus};
      if (mode == negacyclic && compiles_slowly() && modulus != all_ones) continue;
      EXPECT_TRUE(convolves(make_terms(int64, {128}), make_terms(int64, {128}, Pattern::random, all_ones, 1),
                            options));
      EXPECT_TRUE(convolves(maximal, maximal, options));
      EXPECT_TRUE(convolves(make_terms(uint32, {128}),
                            make_terms(int64, {128}, Pattern::highest, all_ones >> 32), options));
      EXPECT_TRUE(convolves(make_terms(uint64, {128}), make_terms(uint64, {128}, Pattern::highest), options));
    }
  }
}

TEST_P(ExactSums, OverflowBeginsExactlyAtTheEndsOfInt64) {
  const Terms pair = line_of(int64, {1, 1});
  const Int128 half = two_to_63 / 2;
  for (const Int128 sum : {two_to_63 - 1, two_to_63, -two_to_63, -two_to_63 - 1}) {
    const Int128 first = sum > 0 ? half : -half;
    const Terms halves = line_of(int64, {first, sum - first});
    ASSERT_EQ(expected_sums(halves, pair, {}).fit, sum >= -two_to_63 && sum < two_to_63);
    EXPECT_TRUE(convolves(halves, pair));
  }
  EXPECT_TRUE(convolves(line_of(int64, {-two_to_63}), line_of(int64, {-1})));
  EXPECT_TRUE(convolves(line_of(uint64, {two_to_63}), line_of(uint64, {1})));
  EXPECT_TRUE(convolves(line_of(uint64, {two_to_63 - 1}), line_of(uint64, {1})));
  EXPECT_TRUE(convolves(line_of(uint64, {two_to_63}), line_of(int64, {-1})));
}

TEST_P(ExactSums, ASumThatWrapsToASmallValueIsAnError) {
  for (const Int128 factor : {Int128{1} << 32, two_to_63}) {
    const Terms terms = line_of(uint64, {factor, factor, factor, factor});
    EXPECT_TRUE(convolves(terms, terms));
  }
  // The one sum is 2^128.
  const Terms four = line_of(uint64, {two_to_63, two_to_63, two_to_63, two_to_63});
  EXPECT_TRUE(convolves(make_terms(uint64, {128}, Pattern::highest, two_to_63), four, {.mode = valid}));
}

TEST_P(ExactSums, SumsThatFitComeBackThoughTheBoundIsFarPastInt64) {
  for (const int bits : {33, 42, 62}) {
    const std::uint64_t large = std::uint64_t{1} << bits;
    Terms a = make_terms(int64, {240}, Pattern::highest, large);
    a.values[100] += 1;
    const Terms b = make_terms(int64, {16}, Pattern::alternating, large);
    ASSERT_TRUE(expected_sums(a, b, {.mode = valid}).fit);
    EXPECT_TRUE(convolves(a, b, {.mode = valid}));
  }
}

TEST_P(ExactSums, CyclicLinesOfATransformsLengthWrapByThemselves) {
  std::vector<Shape> shapes{{128}, {384}, {128, 1}, {8, 8}};
  if (!compiles_slowly()) shapes.insert(shapes.end(), {{640}, {896}, {1152}, {1920}, {17 << 7}});
  for (const Shape& shape : shapes) {
    const Terms a = make_terms(int64, shape, Pattern::random, 1 << 25);
    const Terms b = make_terms(int64, shape, Pattern::random, 1 << 25, 1);
    const Terms wide = make_terms(int64, shape);
    for (const ExactMode mode : {cyclic, negacyclic}) {
      EXPECT_TRUE(convolves(a, b, {.mode = mode}));
      EXPECT_TRUE(convolves(a, b, {.mode = mode, .modulus = 998'244'353}));
      EXPECT_TRUE(convolves(wide, b, {.mode = mode, .modulus = all_ones}));
    }
  }
}

TEST_P(ExactSums, ZerosGiveZeros) {
  const Terms zeros = line_of(int64, {});
  EXPECT_TRUE(convolves(zeros, zeros));
  EXPECT_TRUE(convolves(zeros, make_terms(int64, {128})));
  EXPECT_TRUE(convolves(make_terms(int64, {128}), zeros));
}

TEST_P(ExactSums, OddShapes) {
  std::vector<std::pair<Shape, Shape>> shapes{{{1}, {1}}, {{16, 1}, {1, 16}}, {{200, 1}, {50, 1}}};
  if (!compiles_slowly() || method() == "direct") {
    shapes.insert(shapes.end(), {{{2}, {1}},
                                 {{3}, {3}},
                                 {{5000}, {1}},
                                 {{70'000}, {37}},
                                 {{2500}, {2100}},
                                 {{37, 1100}, {19, 3}},
                                 {{1, 700}, {3, 40}},
                                 {{5, 1, 9}, {2, 1, 30}}});
  }
  for (const auto& [a, b] : shapes) {
    for (const std::uint64_t largest : {100, 1 << 22}) {
      const Terms first = make_terms(int64, a, Pattern::random, largest);
      const Terms second = make_terms(int64, b, Pattern::random, largest, 1);
      EXPECT_TRUE(convolves(first, second));
      EXPECT_TRUE(convolves(second, first, {.mode = same}));
      if (a == b || a == Shape{2500}) {
        EXPECT_TRUE(convolves(first, first, {.mode = negacyclic}));
      }
    }
  }
}

FALTUNG_EXACT_SUITE(ExactSanitized, Serves::convolutions);

TEST_P(ExactSanitized, SumsAndResidues) {
  const Terms a = make_terms(int64, {12, 14}, Pattern::random, 1 << 20);
  EXPECT_TRUE(convolves(a, make_terms(int64, {5, 3}, Pattern::random, 1 << 20)));
  const Terms line = make_terms(int64, {127});
  EXPECT_TRUE(convolves(line, line, {.mode = negacyclic, .modulus = 1'000'000'007}));
  if (method() != "ntt") return;
  // Long enough for an exchange, with the operands read and the result written by the transform's own passes.
  EXPECT_TRUE(convolves(make_terms(uint32, {16'000}), make_terms(uint32, {9}),
                        {.mode = same, .modulus = 998'244'353}));
}

}  // namespace
}  // namespace faltung::test
