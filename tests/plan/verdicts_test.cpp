// How the planner treats an untried driver, with a made-up operation whose tests fail on demand.

#include "runtime/verdicts.hpp"

#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <latch>
#include <thread>

#include "plan/planner.hpp"
#include "support/assertions.hpp"
#include "support/environment.hpp"

namespace faltung::test {
namespace {

struct Executor {};
using ToyPlanner = PlannerOf<int, Executor>;
using Names = std::vector<std::string>;

/// What the made-up test does with a method.
std::function<void(const std::string&)>& conduct() {
  static std::function<void(const std::string&)> current;
  return current;
}

const KernelFamily toy_family{"toy",
                              [](const std::string&, const std::string& method) { conduct()(method); }};

template <int Seconds>
ToyPlanner::Solver toy_solver() {
  return {nullptr,
          [](const int&, const Device&) {
            return std::vector<Recipe>{{{}, Seconds}};
          },
          [](const int&, const Parameters&, const Device&) { return std::make_unique<Executor>(); }};
}

constexpr auto methods =
    std::to_array<ToyPlanner::Method>({{"fast", nullptr, toy_solver<1>}, {"slow", nullptr, toy_solver<2>}});

const ToyPlanner planner{
    .methods = methods,
    .signature =
        [](const int& size) {
          return Signature{"toy", {size}};
        },
    .resized = [](int size, std::span<const std::int64_t>) { return std::optional(size); },
    .time = nullptr,
    .family = [](const int&) { return toy_family; }};

class UntriedDriver : public testing::Test {
 protected:
  UntriedDriver() {
    device.memory = Memory::opencl;
    device.info = {.id = "opencl:7", .name = "A card", .driver = "1.0"};
    device.has_untried_driver = true;
    forget_verdicts();
    conduct() = [this](const std::string& method) {
      tested.push_back(method);
      if (std::ranges::count(lying, method) > 0) throw WrongAnswer("gives 5");
      if (error) throw Error(*error, "no luck");
    };
  }

  [[nodiscard]] std::string chosen(std::string_view method = "auto") const {
    return planner.rank(1, device, method, Effort::estimate).front().method;
  }

  [[nodiscard]] testing::AssertionResult is_refused(std::string_view method, const std::string& why) const {
    return fails_with(ErrorKind::unsupported, why, [&] { (void)chosen(method); });
  }

  const PrivateCache cache;
  Device device;
  Names tested;
  Names lying;
  std::optional<ErrorKind> error;
};

TEST_F(UntriedDriver, OnlyTheChosenMethodIsTestedAndOnlyOnceForEachDriver) {
  for (int process = 0; process < 2; ++process) {
    EXPECT_EQ(chosen(), "fast");
    EXPECT_EQ(chosen(), "fast");
    forget_verdicts();
  }
  EXPECT_EQ(tested, Names{"fast"});
  device.info.driver = "1.1";
  EXPECT_EQ(chosen(), "fast");
  EXPECT_EQ(tested, (Names{"fast", "fast"}));
}

TEST_F(UntriedDriver, ATriedOneIsTestedOnlyOnRequest) {
  device.has_untried_driver = false;
  lying = {"fast"};
  EXPECT_EQ(chosen(), "fast");
  EXPECT_EQ(tested, Names{});
  EXPECT_EQ(test_afresh(toy_family.by("fast"), device).outcome, DriverVerdict::wrong);
}

TEST_F(UntriedDriver, AWrongMethodIsPassedOverOrRefusedUntilItPassesAfresh) {
  lying = {"fast"};
  EXPECT_EQ(chosen(), "slow");
  lying = {};
  forget_verdicts();
  const std::string reason = "known-answer test of toy by fast: the test gives 5;";
  EXPECT_TRUE(is_refused("fast", reason));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, reason, [&] {
    (void)planner.build({"fast", {}}, 1, device);
  }));
  EXPECT_EQ(tested, (Names{"fast", "slow"}));
  EXPECT_EQ(test_afresh(toy_family.by("fast"), device).outcome, DriverVerdict::passed);
  forget_verdicts();
  EXPECT_EQ(chosen(), "fast");
}

TEST_F(UntriedDriver, WithNoMethodLeftTheFaultIsTheReason) {
  lying = {"fast", "slow"};
  EXPECT_TRUE(is_refused("auto", "the driver of opencl:7 (A card) has not passed"));
}

TEST_F(UntriedDriver, AnErrorRefusesItForThisProcessOnly) {
  for (const ErrorKind kind : {ErrorKind::device, ErrorKind::unsupported}) {
    error = kind;
    EXPECT_TRUE(is_refused("fast", "no luck"));
    error.reset();
    EXPECT_TRUE(is_refused("fast", "no luck"));
    forget_verdicts();
  }
  EXPECT_EQ(chosen(), "fast");
}

TEST_F(UntriedDriver, ALackOfMemoryIsNoVerdict) {
  error = ErrorKind::out_of_memory;
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "no luck", [&] { (void)chosen(); }));
  error.reset();
  EXPECT_EQ(chosen(), "fast");
}

TEST_F(UntriedDriver, ADamagedVerdictIsFoundAgain) {
  (void)chosen();
  std::ofstream(driver_folder(device).value() / "toy by fast") << "pass";
  forget_verdicts();
  lying = {"fast"};
  EXPECT_EQ(chosen(), "slow");
}

TEST_F(UntriedDriver, ATestMayPlanWithItsOwnMethod) {
  conduct() = [this](const std::string& method) {
    tested.push_back(chosen(method));
    (void)planner.build({method, {}}, 1, device);
  };
  EXPECT_EQ(chosen(), "fast");
  EXPECT_EQ(tested, Names{"fast"});
}

TEST_F(UntriedDriver, ThreadsShareOneTestWhichRunsBesideTheirOwnWork) {
  constexpr int count = 4;
  std::latch all_are_working(count);
  conduct() = [&](const std::string& method) {
    all_are_working.wait();
    tested.push_back(method);
    throw WrongAnswer("gives 5");
  };
  const auto ask = [&] {
    EXPECT_TRUE(find_fault(toy_family.by("fast"), device, [&] { all_are_working.count_down(); }));
  };
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread(ask);
  threads.clear();
  EXPECT_EQ(tested, Names{"fast"});
}

}  // namespace
}  // namespace faltung::test
