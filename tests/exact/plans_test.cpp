#include "runtime/cpu/interruption.hpp"
#include "support/environment.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

Terms line(std::uint64_t largest, unsigned seed = 0) {
  return make_terms(int64, {128}, Pattern::random, largest, seed);
}

std::string bound_of(const ExactPlan& plan) {
  const std::string text = plan.explain();
  const std::size_t begin = text.find("bound:");
  return text.substr(begin, text.find('\n', begin) - begin);
}

/// A pattern of any size. It must not be read.
ConstView pattern_of(ElementType type, const Shape& shape) {
  static const std::uint64_t word = 1;
  return {&word, type, shape, Strides(shape.size(), 0)};
}

FALTUNG_EXACT_SUITE(ExactPlans, Serves::convolutions);

TEST_P(ExactPlans, FollowOperandsThatGrowAndShrink) {
  for (const std::string& home : {device(), std::string("cpu")}) {
    Terms b = line(3, 1);
    const Array lent = copy_to(b.array(), home);
    ExactPlan plan(Array(int64, {128}, home), lent, forced());
    EXPECT_EQ(plan.method(), method());
    EXPECT_EQ(plan.device(), device());
    for (const std::uint64_t next : {1 << 20, 2, 0}) {
      copy(line(9).array(), lent);
      for (const Terms& a :
           {make_terms(int64, {128}, Pattern::highest, 5), line(5), line(1 << 30), line(7)}) {
        const Array out = plan.run(copy_to(a.array(), home));
        EXPECT_TRUE(same_words(words_of(out), expected_sums(a, b, {}).words));
      }
      b = line(next, 2);
      copy(b.array(), lent);
      plan.replace(lent);
    }
  }
}

TEST_P(ExactPlans, WithAModulusAreCompleteBeforeTheFirstRun) {
  const ExactOptions options = forced({.modulus = 1'000'000'007});
  ExactPlan plan(Array(int64, {128}, device()), line(3).array(), options);
  const std::string before = plan.explain();
  const Terms a = line(1UL << 62);
  const Terms b = line(1UL << 62, 1);
  plan.replace(placed(b.array()));
  EXPECT_TRUE(same_words(words_of(plan.run(placed(a.array()))), expected_sums(a, b, options).words));
  EXPECT_EQ(plan.explain(), before);
}

TEST_P(ExactPlans, OnADeviceIgnoreTheEnvironmentsChoice) {
  if (device() == "cpu") GTEST_SKIP() << "the variable applies to data on the host";
  const ScopedVariable absent("FALTUNG_DEVICE", "cuda:99");
  const Array terms = placed(line(3).array());
  EXPECT_EQ(ExactPlan(terms, terms, {.method = method()}).device(), device());
}

TEST_P(ExactPlans, TakeAnyLayout) {
  const Terms a = make_terms(int64, {12, 14}, Pattern::random, 1 << 20);
  const Terms b = make_terms(int64, {5, 3}, Pattern::random, 1 << 20);
  for (const std::string& home : {device(), std::string("cpu")}) {
    for (const Arrangement& layout : {Arrangement{.margin = 2, .step = 2, .reversed = true},
                                      {.fortran = true},
                                      {.shift_bytes = home == "cpu" ? 1 : 8}}) {
      const GuardedArray out(int64, {16, 16}, layout, home);
      convolve_exact(GuardedArray(a.array(), layout, home).view(),
                     GuardedArray(b.array(), layout, home).view(), out.view(), forced());
      EXPECT_TRUE(same_words(words_of(out.elements()), expected_sums(a, b, {}).words));
      EXPECT_TRUE(out.guards_intact());
    }
  }
}

TEST_P(ExactPlans, LeaveTheOutputAloneOnOverflowAndStillServe) {
  const Terms b = line(1 << 20, 1);
  ExactPlan plan(Array(int64, {128}, device()), b.array(), forced());
  const Array out = plan.run(placed(line(1 << 20).array()));
  const Words before = words_of(out);
  EXPECT_TRUE(fails_with(ErrorKind::overflow, "does not fit int64",
                         [&] { plan.run(placed(line(1UL << 50).array()), out); }));
  EXPECT_EQ(words_of(out), before);
  plan.run(placed(line(9).array()), out);
  EXPECT_TRUE(same_words(words_of(out), expected_sums(line(9), b, {}).words));
}

TEST_P(ExactPlans, AnyByteOfABoolButZeroCountsAsOne) {
  const Array bytes = make_terms(uint8, {128}, Pattern::alternating).array();
  const ConstView flags(bytes.address(), boolean, {128});
  const Terms ones = make_terms(boolean, {128}, Pattern::alternating);
  EXPECT_TRUE(same_words(words_of(convolve_exact(flags, placed(flags), forced())),
                         expected_sums(ones, ones, {}).words));
}

TEST_P(ExactPlans, EmptyOperandsGiveNoSumsOrZeros) {
  const Array some = placed(make_terms(int64, {3, 4}).array());
  const Array none(int64, {0, 2}, device());
  EXPECT_EQ(convolve_exact(some, none, forced()).shape(), (Shape{0, 5}));
  EXPECT_EQ(convolve_exact(none, some, forced({.mode = ExactMode::valid})).shape(), (Shape{0, 3}));
  EXPECT_EQ(convolve_exact(none, none, forced({.mode = ExactMode::cyclic})).shape(), none.shape());
  ExactPlan plan(some, none, forced({.mode = ExactMode::same}));
  plan.run(some, Array(int64, {3, 4}, device()));
  EXPECT_EQ(words_of(plan.run(some)), Words(12));
  EXPECT_EQ(plan.method(), method());
}

TEST(ExactPlanning, AFirstRunMayBeInterruptedAnywhere) {
  struct Stop : std::exception {};
  const Terms a = line(1000);
  const Terms b = line(1000, 1);
  const Words expected = expected_sums(a, b, {}).words;
  for (const char* method : {"direct", "ntt", "galois", "nussbaumer"}) {
    int stops = 0;
    for (bool has_finished = false; !has_finished;) {
      ExactPlan plan(a.array(), b.array(), {.method = method, .device = "cpu"});
      try {
        const Interruption interruption([polls = stops]() mutable {
          if (polls-- == 0) throw Stop();
        });
        (void)plan.run(a.array());
        has_finished = true;
      } catch (const Stop&) {
        ++stops;
      }
      ASSERT_TRUE(same_words(words_of(plan.run(a.array())), expected)) << method << ", stop " << stops;
    }
    EXPECT_GT(stops, 0) << method;
  }
}

TEST(ExactPlanning, TheBoundComesFromTheValuesAndOnlyGrows) {
  ExactPlan plan(pattern_of(int64, {128}), line(3).array(), {.method = "direct", .device = "cpu"});
  EXPECT_NE(bound_of(plan).find("guess"), std::string::npos);
  (void)plan.run(line(100).array());
  const std::string small = bound_of(plan);
  EXPECT_NE(plan.summary().find("bits=32"), std::string::npos) << plan.explain();
  (void)plan.run(line(50).array());
  EXPECT_EQ(bound_of(plan), small);
  (void)plan.run(line(1 << 30).array());
  const std::string large = bound_of(plan);
  EXPECT_NE(plan.summary().find("bits=64"), std::string::npos) << plan.explain();
  (void)plan.run(line(50).array());
  EXPECT_EQ(bound_of(plan), large);
}

TEST(ExactPlanning, ANarrowTypeIsPlannedWholeAndShortOperandsGoDirect) {
  const ExactPlan plan(pattern_of(uint8, {2000, 2000}), make_terms(int64, {3, 3}, Pattern::random, 9).array(),
                       {.device = "cpu"});
  EXPECT_EQ(plan.method(), "direct");
  EXPECT_NE(bound_of(plan).find("up to 255 and"), std::string::npos) << plan.explain();
}

TEST(ExactPlanning, SmallProductsGoToGmpAndThePlanSaysSo) {
  const ScopedVariable unset("FALTUNG_DEVICE", nullptr);
  const MultiplyPlan plan(pattern_of(uint64, {20}), pattern_of(uint64, {10}));
  EXPECT_EQ(plan.method(), "gmp");
  EXPECT_NE(plan.explain().find("choice: gmp on cpu"), std::string::npos) << plan.explain();
}

TEST(ExactPlanning, MeasuredTimesServeAgainAndGuideNearbySizes) {
  const PrivateCache cache;
  const auto explain = [](std::int64_t size, Effort effort) {
    const ConstView terms = pattern_of(uint32, {size});
    const ConstView limbs = pattern_of(uint64, {size});
    return std::array{ExactPlan(terms, terms, {.modulus = 97, .device = "cpu", .effort = effort}).explain(),
                      MultiplyPlan(limbs, limbs, {.device = "cpu", .effort = effort}).explain()};
  };
  for (const auto& [size, effort, basis] : {std::tuple(100, Effort::measure, "measured"),
                                            {100, Effort::estimate, "stored wisdom"},
                                            {110, Effort::estimate, "from tuning"}}) {
    for (const std::string& text : explain(size, effort))
      EXPECT_NE(text.find(basis), std::string::npos) << text;
  }
}

testing::AssertionResult refuses(std::string_view cause, const std::function<void()>& call) {
  return fails_with(ErrorKind::invalid_argument, cause, call);
}

TEST(ExactArguments, BadOperandsAndOptionsAreRefused) {
  const auto is_refused = [](std::string_view cause, const ConstView& a, const ConstView& b,
                             const ExactOptions& options = {}) {
    return refuses(cause, [&] { (void)convolve_exact(a, b, options); });
  };
  const auto of = [](const Shape& shape) { return pattern_of(int32, shape); };
  EXPECT_TRUE(is_refused("a is float32", pattern_of(float32, {4}), of({4})));
  EXPECT_TRUE(is_refused("b is complex64", of({4}), pattern_of(complex64, {4})));
  EXPECT_TRUE(is_refused("modulus is 1", of({4}), of({4}), {.modulus = 1}));
  EXPECT_TRUE(is_refused("modulus is 0", of({4}), of({4}), {.modulus = 0}));
  EXPECT_TRUE(is_refused("a has 2 axes and b has 1", of({4, 4}), of({4})));
  EXPECT_TRUE(is_refused("from 1 to 3", of({}), of({})));
  EXPECT_TRUE(is_refused("from 1 to 3", of({2, 2, 2, 2}), of({2, 2, 2, 2})));
  EXPECT_TRUE(is_refused("equal shapes", of({4}), of({3}), {.mode = ExactMode::negacyclic}));
  EXPECT_TRUE(is_refused("mode valid", of({4, 2}), of({2, 4}), {.mode = ExactMode::valid}));
  EXPECT_TRUE(is_refused("unknown method 'gmp'", of({4}), of({4}), {.method = "gmp"}));
  EXPECT_TRUE(is_refused("2^30", of({1 << 30}), of({2})));
  EXPECT_TRUE(is_refused("2^30", of({1L << 40, 1, 1}), of({1, 1L << 40, 1 << 10})));
}

TEST(ExactArguments, ViewsMustBeThosePlannedFor) {
  const Array a = line(9).array();
  ExactPlan plan(a, a, {.mode = ExactMode::same, .device = "cpu"});
  EXPECT_TRUE(refuses("first operand is 127 int64", [&] { (void)plan.run(Array(int64, {127})); }));
  EXPECT_TRUE(refuses("output is 128 uint64", [&] { plan.run(a, Array(uint64, {128})); }));
  EXPECT_TRUE(refuses("second operand is 128 int32", [&] { plan.replace(Array(int32, {128})); }));
  EXPECT_TRUE(refuses("overlaps", [&] { plan.run(a, a); }));
}

TEST(ExactArguments, BadLimbsAreRefused) {
  const Array out(uint64, {8});
  const ConstView four = pattern_of(uint64, {4});
  EXPECT_TRUE(refuses("line of uint64", [&] { (void)multiply({pattern_of(uint32, {4})}, {four}); }));
  EXPECT_TRUE(refuses("line of uint64", [&] { (void)multiply({four}, {pattern_of(uint64, {2, 2})}); }));
  EXPECT_TRUE(refuses("2^28", [&] { (void)multiply({four}, {pattern_of(uint64, {(1 << 28) + 1})}); }));
  EXPECT_TRUE(refuses("unknown method 'fft'", [&] { (void)multiply({four}, {four}, {.method = "fft"}); }));
  MultiplyPlan plan(four, four, {.device = "cpu"});
  EXPECT_TRUE(refuses("output is 7 uint64", [&] { plan.run(four, four, Array(uint64, {7})); }));
  EXPECT_TRUE(refuses("overlaps", [&] { plan.run(four, ConstView(out.address(), uint64, {4}), out); }));
}

}  // namespace
}  // namespace faltung::test
