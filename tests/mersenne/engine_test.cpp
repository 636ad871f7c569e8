// Every solver on every device, against GMP.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/arithmetic.hpp"
#include "cpu/every_target.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::test {
namespace {

using mersenne::Engine;
using mersenne::Field;
using mersenne::Safety;
using testing::AssertionResult;

/// Plain arithmetic modulo 2^p - 1, which shares no code with the solvers.
struct Oracle {
  std::int64_t exponent;
  mpz_class modulus = (mpz_class(1) << exponent) - 1;

  [[nodiscard]] mpz_class product(const mpz_class& a, const mpz_class& b) const {
    const mpz_class whole = a * b;
    return ((whole >> exponent) + (whole & modulus)) % modulus;
  }
  [[nodiscard]] mpz_class shifted(const mpz_class& x, std::int64_t shift) const {
    const mpz_class whole = x << shift;
    return ((whole >> exponent) + (whole & modulus)) % modulus;
  }
  [[nodiscard]] mpz_class squared(mpz_class x, std::int64_t times, int minus = 0) const {
    for (; times > 0; --times) x = (product(x, x) + modulus - minus) % modulus;
    return x;
  }
  [[nodiscard]] std::int64_t shift_after(std::int64_t shift, std::int64_t times) const {
    for (; times > 0; --times) shift = 2 * shift % exponent;
    return shift;
  }
  [[nodiscard]] mpz_class random(unsigned long seed) const {
    gmp_randclass bits(gmp_randinit_default);
    bits.seed(seed);
    return bits.get_z_bits(exponent);
  }
};

struct Setting {
  std::string device;
  std::string method;
  mersenne::Problem problem;

  /// A CPU's OpenCL compiler takes seconds for each recipe.
  [[nodiscard]] bool compiles_slowly() const { return device != "cpu" && !find_device_info(device)->is_gpu; }
  [[nodiscard]] bool is_transform() const { return method != "gmp" && method != "direct"; }

  [[nodiscard]] std::vector<Candidate> recipes() const {
    std::vector<Candidate> all = mersenne::planner.enumerate(problem, find_device(device), method);
    if (compiles_slowly() && !all.empty()) all.resize(1);
    return all;
  }
  [[nodiscard]] std::unique_ptr<Engine> build(const Candidate& recipe) const {
    return mersenne::planner.build(recipe, problem, find_device(device));
  }
  [[nodiscard]] std::unique_ptr<Engine> build() const { return build(recipes().at(0)); }

  [[nodiscard]] Setting at_length(std::int64_t length) const {
    return {device, method, {problem.exponent, problem.safety, length, length}};
  }
  /// With the largest exponent that the length holds.
  [[nodiscard]] Setting filling(std::int64_t length, Safety safety) const {
    const Field field = method == "m61"       ? Field::m61
                        : method == "m31-m61" ? Field::m31_m61
                                              : Field::float64_m31;
    const double bits = most_bits_per_word(field, safety, length) * static_cast<double>(length);
    return {device, method, {static_cast<std::int64_t>(bits), safety, length, length}};
  }

  friend std::ostream& operator<<(std::ostream& stream, const Setting& setting) {
    return stream << setting.method << " on " << setting.device << " for M" << setting.problem.exponent;
  }
};

/// An absent device gets a setting too, which fails.
std::vector<Setting> methods() {
  std::vector<Setting> all;
  for (const std::string& device : devices_under_test()) {
    if (!find_device_info(device)) {
      all.push_back({device, "direct", {}});
      continue;
    }
    for (const std::string& method : methods_of(mersenne::planner, device))
      all.push_back({device, method, {}});
  }
  return all;
}

/// The lengths that a transform offers, each full, and guaranteed if the method can be.
std::vector<Setting> full_lengths(const Setting& method) {
  const Safety safety = method.method == "float64-m31" ? Safety::statistical : Safety::guaranteed;
  std::vector<Setting> all;
  for (const std::int64_t length : mersenne::transform_lengths(16, power_of_two(22))) {
    if (const Setting full = method.filling(length, safety); !full.recipes().empty()) all.push_back(full);
  }
  return all;
}

/// The shortest length of each odd factor, and on fast devices many more.
std::vector<Setting> chosen_lengths(const Setting& method) {
  const bool is_main = method.method == "m31-m61";
  const std::int64_t longest = power_of_two(method.device == "cpu" ? 19 : 22);
  std::vector<Setting> chosen;
  std::set<std::int64_t> odd_factors;
  int count = 0;
  for (const Setting& full : full_lengths(method)) {
    const std::int64_t length = full.problem.least_length;
    const bool is_first = odd_factors.insert(length / (length & -length)).second;
    // There are four lengths to an octave, so any odd step meets each odd factor in turn.
    const bool is_sampled = ++count % (method.device == "cpu" ? 3 : 7) == 0 ||
                            (method.device == "cpu" && length <= power_of_two(16));
    if (method.compiles_slowly() ? count == 1 || (is_first && is_main)
                                 : is_first || (is_sampled && length <= longest))
      chosen.push_back(full);
    if (length == power_of_two(16) && full.problem.safety == Safety::guaranteed && !method.compiles_slowly())
      chosen.push_back(method.filling(length, Safety::statistical));
  }
  return chosen;
}

std::vector<Setting> settings() {
  std::vector<Setting> all;
  for (Setting method : methods()) {
    if (method.is_transform()) {
      std::ranges::copy(chosen_lengths(method), std::back_inserter(all));
      continue;
    }
    for (const std::int64_t exponent : {2, 3, 26, 27, 64, 127, 4423, 6656, 16'384, 19'937}) {
      method.problem.exponent = exponent;
      all.push_back(method);
    }
  }
  return all;
}

std::string name_of_test(const testing::TestParamInfo<Setting>& info) {
  const auto& [device, method, problem] = info.param;
  std::string name = device + "_" + method;
  if (problem.least_length != 0) name += fmt::format("_length_{}", problem.least_length);
  if (problem.exponent != 0) name += fmt::format("_M{}", problem.exponent);
  return as_test_name(name);
}

AssertionResult holds(Engine& engine, mersenne::Register source, const mpz_class& expected) {
  const mpz_class actual = engine.get(source);
  if (actual == expected) return testing::AssertionSuccess();
  const mpz_class difference = actual ^ expected;
  return testing::AssertionFailure() << fmt::format(
             "{} bits are wrong, from bit {} to {}", mpz_popcount(difference.get_mpz_t()),
             mpz_scan1(difference.get_mpz_t(), 0), mpz_sizeinbase(difference.get_mpz_t(), 2) - 1);
}

/// Each call of an engine once, on random operands.
class Exercise {
 public:
  explicit Exercise(std::int64_t exponent) : oracle_{exponent} {}

  void expect_right(Engine& engine) const {
    engine.set(0, a_);
    engine.set(3, b_);
    ASSERT_TRUE(holds(engine, 0, a_ % oracle_.modulus)) << "set and get";
    engine.copy(1, 0);
    engine.square(0, 1);
    ASSERT_TRUE(holds(engine, 0, square_)) << "one squaring";
    engine.square(0, 0);
    engine.square(0, 2);
    ASSERT_TRUE(holds(engine, 0, eighth_power_)) << "a row of squarings";
    engine.multiply(3, 1);
    EXPECT_TRUE(holds(engine, 3, product_)) << "a product";
    engine.multiply(1, 1);
    EXPECT_TRUE(holds(engine, 1, square_)) << "a copy that was a factor, times itself";
    engine.set(0, oracle_.shifted(a_, shift_));
    engine.square_minus_two(0, 2, shift_);
    EXPECT_TRUE(holds(engine, 0, lucas_)) << "shifted steps of x^2 - 2";
    EXPECT_FALSE(engine.take_alarm());
  }

 private:
  Oracle oracle_;
  std::int64_t shift_ = oracle_.exponent * 5 / 7;
  mpz_class a_ = oracle_.random(1);
  mpz_class b_ = oracle_.random(2);
  mpz_class square_ = oracle_.squared(a_, 1);
  mpz_class eighth_power_ = oracle_.squared(square_, 2);
  mpz_class product_ = oracle_.product(a_, b_);
  mpz_class lucas_ = oracle_.shifted(oracle_.squared(a_, 2, 2), oracle_.shift_after(shift_, 2));
};

/// The values whose balanced digits are all the most negative, and all the most positive.
std::pair<mpz_class, mpz_class> extreme_digits(const Oracle& oracle, std::int64_t length) {
  mpz_class tops;
  mpz_class ones;
  // From the top, so that each number is allocated once.
  for (std::int64_t word = length - 1; word >= 0; --word) {
    mpz_setbit(ones.get_mpz_t(), ceil_div(oracle.exponent * word, length));
    mpz_setbit(tops.get_mpz_t(), ceil_div(oracle.exponent * (word + 1), length) - 1);
  }
  return {oracle.modulus - tops, tops - ones};
}

class Engines : public testing::TestWithParam<Setting> {};
INSTANTIATE_TEST_SUITE_P(, Engines, testing::ValuesIn(settings()), name_of_test);

TEST_P(Engines, EveryRecipeTakesRandomOperands) {
  const Exercise exercise(GetParam().problem.exponent);
  ASSERT_FALSE(GetParam().recipes().empty());
  for (const Candidate& recipe : GetParam().recipes()) {
    SCOPED_TRACE(to_string(recipe.parameters));
    exercise.expect_right(*GetParam().build(recipe));
  }
}

TEST_P(Engines, CarriesCrossAllWords) {
  const Oracle oracle{GetParam().problem.exponent};
  const auto engine = GetParam().build();
  const mpz_class top = mpz_class(1) << (oracle.exponent - 1);
  for (const mpz_class& value : std::vector<mpz_class>{0, 1, 2, oracle.modulus - 1, oracle.modulus, top,
                                                       top - 1, mpz_class(1) << oracle.exponent / 3}) {
    SCOPED_TRACE(fmt::format("{} bits set", mpz_popcount(value.get_mpz_t())));
    engine->set(0, value);
    EXPECT_TRUE(holds(*engine, 0, value % oracle.modulus));
    engine->copy(1, 0);
    engine->square(0, 2);
    EXPECT_TRUE(holds(*engine, 0, oracle.squared(value, 2)));
    engine->square_minus_two(1, 2, 0);
    EXPECT_TRUE(holds(*engine, 1, oracle.squared(value, 2, 2)));
  }
}

class GuaranteedEngines : public Engines {};
INSTANTIATE_TEST_SUITE_P(, GuaranteedEngines, testing::ValuesIn([] {
                           std::vector<Setting> all = settings();
                           std::erase_if(all, [](const Setting& each) {
                             return each.problem.safety != Safety::guaranteed;
                           });
                           return all;
                         }()),
                         name_of_test);

TEST_P(GuaranteedEngines, NoSumOverflows) {
  const Oracle oracle{GetParam().problem.exponent};
  const auto [lowest, highest] = extreme_digits(oracle, GetParam().recipes().at(0).parameters.at("length"));
  const auto engine = GetParam().build();
  engine->set(0, lowest);
  engine->set(1, highest);
  engine->copy(2, 0);
  engine->multiply(2, 1);
  EXPECT_TRUE(holds(*engine, 2, oracle.product(lowest, highest)));
  engine->square(0, 2);
  EXPECT_TRUE(holds(*engine, 0, oracle.squared(lowest, 2)));
  engine->square(1, 1);
  EXPECT_TRUE(holds(*engine, 1, oracle.squared(highest, 1)));
}

class EngineMethods : public testing::TestWithParam<Setting> {
 protected:
  /// A transform's shortest length, or else any length for `exponent`.
  static Setting smallest(std::int64_t exponent) {
    const Setting& method = GetParam();
    return method.is_transform() ? full_lengths(method).at(0)
                                 : Setting{method.device, method.method, {exponent}};
  }
};
INSTANTIATE_TEST_SUITE_P(, EngineMethods, testing::ValuesIn(methods()), name_of_test);

TEST_P(EngineMethods, EveryShiftAndLengthGivesOneResidue) {
  constexpr std::int64_t steps = 40;
  const Setting first = smallest(9941);
  std::vector<Setting> lengths{first};
  for (const Setting& other : first.is_transform() ? chosen_lengths(GetParam()) : std::vector<Setting>()) {
    const Setting longer = first.at_length(other.problem.least_length);
    if (longer.problem.least_length > first.problem.least_length && !longer.recipes().empty())
      lengths.push_back(longer);
  }
  const Oracle oracle{first.problem.exponent};
  const mpz_class expected = oracle.squared(4, steps, 2);
  for (const Setting& setting : lengths) {
    const auto engine = setting.build();
    // The first step of the last two subtracts at the top bit, and at or beside bit 0.
    for (const std::int64_t shift :
         {0L, 1L, oracle.exponent / 3, oracle.exponent - 1, (oracle.exponent - 1) / 2}) {
      engine->set(0, oracle.shifted(4, shift));
      engine->square_minus_two(0, 7, shift);
      engine->square_minus_two(0, steps - 7, oracle.shift_after(shift, 7));
      EXPECT_TRUE(holds(*engine, 0, oracle.shifted(expected, oracle.shift_after(shift, steps))))
          << "with shift " << shift << " at length " << setting.problem.least_length;
    }
  }
}

TEST_P(EngineMethods, TakesALongRowOfSteps) {
  const Setting setting = smallest(9941);
  const Oracle oracle{setting.problem.exponent};
  const std::int64_t steps = setting.is_transform() ? 300 : 2000;
  const auto engine = setting.build();
  engine->set(0, oracle.shifted(4, 1234));
  engine->square_minus_two(0, steps, 1234);
  EXPECT_TRUE(
      holds(*engine, 0, oracle.shifted(oracle.squared(4, steps, 2), oracle.shift_after(1234, steps))));
}

TEST_P(EngineMethods, RegistersTakeMemoryOnceWritten) {
  const auto engine = smallest(9941).build();
  engine->set(0, 3);
  const std::int64_t before = engine->memory_bytes();
  engine->copy(1000, 0);
  EXPECT_GT(engine->memory_bytes(), before);
  EXPECT_LE(engine->memory_bytes(), 2 * before);
}

class EngineSanitized : public EngineMethods {};
INSTANTIATE_TEST_SUITE_P(, EngineSanitized, testing::ValuesIn(methods()), name_of_test);

TEST_P(EngineSanitized, EachCallOnce) {
  const Setting setting = smallest(521);
  Exercise(setting.problem.exponent).expect_right(*setting.build());
}

TEST(EngineChoice, EveryDeviceServesTheWholeRange) {
  for (const std::string& id : devices_under_test()) {
    for (std::int64_t exponent = 2; exponent <= 1'000'000'000; exponent += exponent / 16 + 1)
      ASSERT_FALSE(mersenne::planner.enumerate({exponent}, find_device(id), "auto").empty())
          << id << ", M" << exponent;
  }
}

class CpuEngine : public OnEveryTarget {
 protected:
  void TearDown() override {
    set_num_threads(0);
    OnEveryTarget::TearDown();
  }
};
FALTUNG_ON_EVERY_TARGET(CpuEngine);

TEST_P(CpuEngine, EachOddFactorOnSeveralThreads) {
  set_num_threads(3);
  for (const char* method : {"m31-m61", "m61"}) {
    for (const std::int64_t length : {512, 7 << 10, 3 << 13, 9 << 12}) {
      const Setting setting = Setting{"cpu", method, {}}.filling(length, Safety::guaranteed);
      SCOPED_TRACE(fmt::format("{} at length {}", method, length));
      Exercise(setting.problem.exponent).expect_right(*setting.build());
    }
  }
}

TEST_P(CpuEngine, TakesWordsOfEightBits) {
  const Setting setting{"cpu", "m31-m61", {8 * 1024 + 17, Safety::guaranteed, 1024, 1024}};
  Exercise(setting.problem.exponent).expect_right(*setting.build());
}

}  // namespace
}  // namespace faltung::test
