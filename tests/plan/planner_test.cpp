#include "plan/planner.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "plan/wisdom.hpp"
#include "support/environment.hpp"

namespace faltung::test {
namespace {

using Names = std::vector<std::string>;

Candidate recipe(const std::string& name, double seconds) {
  return {name.substr(0, 1), {{"n", name[1] - '0'}}, seconds};
}

std::string name_of(const Candidate& candidate) {
  return candidate.method + std::to_string(candidate.parameters.at("n"));
}

Names names_of(std::span<const Candidate> candidates) {
  Names names;
  for (const Candidate& candidate : candidates) names.push_back(name_of(candidate));
  return names;
}

/// Recipes are named by a method's letter and a digit. All times are proportional to the problem's one size.
class Planner : public testing::Test {
 protected:
  Search search(std::int64_t size, const std::string& kind = "kind") {
    const auto enumerate = [this](std::span<const std::int64_t> sizes) {
      std::vector<Candidate> candidates;
      candidates.reserve(estimates.size());
      for (const auto& [name, seconds] : estimates) {
        candidates.push_back(recipe(name, seconds * static_cast<double>(sizes[0])));
      }
      return candidates;
    };
    const auto time = [this, size](std::span<const Candidate> candidates) {
      std::vector<double> times;
      for (const std::string& name : names_of(candidates)) {
        timed.push_back(name);
        times.push_back(truth.at(name) * static_cast<double>(size));
      }
      return times;
    };
    return {device, {kind, {size}}, enumerate, time};
  }

  void remember(std::int64_t size, const std::vector<Candidate>& times) const {
    ASSERT_TRUE(store_wisdom(device, {{"kind", {size}}, times}));
  }

  PrivateCache cache;
  Device device;
  std::map<std::string, double> estimates{{"a1", 2}, {"a2", 1}, {"b1", 3}, {"b2", 4}, {"c1", 9}};
  std::map<std::string, double> truth{{"a1", 6}, {"a2", 8}, {"b1", 7}, {"b2", 5}, {"c1", 50}};
  Names timed;
};

TEST_F(Planner, RanksByEstimateWithoutTimingOrStoring) {
  const auto ranking = rank_candidates(search(1));
  EXPECT_EQ(names_of(ranking), (Names{"a2", "a1", "b1", "b2", "c1"}));
  EXPECT_EQ(ranking[0].basis, Basis::estimate);
  EXPECT_EQ(timed, Names{});
  EXPECT_TRUE(std::filesystem::is_empty(cache.folder));
}

TEST_F(Planner, MeasuringFindsTheWinnerAndSkipsHopelessMethods) {
  const auto ranking = measure_candidates(search(1));
  EXPECT_EQ(names_of(ranking), (Names{"b2", "a1", "b1", "a2", "c1"}));
  EXPECT_EQ(ranking[0].basis, Basis::measurement);
  EXPECT_EQ(timed, (Names{"a2", "a1", "b1", "b2"}));
}

TEST_F(Planner, WhatWasMeasuredIsReusedWithoutTiming) {
  const Names measured = names_of(measure_candidates(search(1)));
  timed.clear();
  for (const auto& ranking : {measure_candidates(search(1)), rank_candidates(search(1))}) {
    EXPECT_EQ(names_of(ranking), measured);
    EXPECT_EQ(ranking[0].basis, Basis::wisdom);
    EXPECT_EQ(ranking[0].seconds, 5);
  }
  EXPECT_EQ(timed, Names{});
}

TEST_F(Planner, OnlyMethodsWithoutWisdomAreTimed) {
  remember(1, {recipe("a1", 6)});
  EXPECT_EQ(name_of(measure_candidates(search(1))[0]), "b2");
  EXPECT_EQ(timed, (Names{"b1", "b2"}));
}

TEST_F(Planner, TuningTimesAgainAndKeepsToItsBudget) {
  remember(1, {recipe("a1", 0.5)});
  (void)measure_candidates(search(1), {.recipes_per_method = 1, .ignore_wisdom = true});
  EXPECT_EQ(timed, (Names{"a2", "b1"}));
  EXPECT_EQ(names_of(rank_candidates(search(1))), (Names{"b1", "a2", "c1"}));
}

TEST_F(Planner, ARecipeThatFailsIsNeitherChosenNorStored) {
  truth["b2"] = std::numeric_limits<double>::infinity();
  EXPECT_EQ(name_of(measure_candidates(search(1))[0]), "a1");
  EXPECT_EQ(names_of(stored_wisdom(device).at(0).candidates), (Names{"a1", "b1", "a2"}));
}

TEST_F(Planner, ANeighbourCorrectsTheEstimates) {
  (void)measure_candidates(search(100));
  const auto ranking = rank_candidates(search(300));
  EXPECT_EQ(names_of(ranking), (Names{"b2", "a1", "b1", "a2", "c1"}));
  EXPECT_DOUBLE_EQ(ranking[0].seconds, 1500);
  EXPECT_EQ(ranking[0].basis, Basis::tuning);
}

TEST_F(Planner, AnUntimedRecipeIsAsDisappointingAsTheWorstOfItsMethod) {
  estimates = {{"a1", 1}, {"a2", 1}, {"a3", 1.5}};
  remember(1, {recipe("a1", 2), recipe("a2", 4)});
  EXPECT_DOUBLE_EQ(rank_candidates(search(2)).back().seconds, 2 * 1.5 * 4);
}

TEST_F(Planner, EachMethodLearnsFromItsOwnNearestNeighbour) {
  estimates = {{"a1", 1}, {"b1", 1}};
  remember(10, {recipe("a1", 20), recipe("b1", 50)});
  remember(40, {recipe("a1", 120)});
  const auto ranking = rank_candidates(search(50));
  EXPECT_EQ(names_of(ranking), (Names{"a1", "b1"}));
  EXPECT_DOUBLE_EQ(ranking[0].seconds, 150);
  EXPECT_DOUBLE_EQ(ranking[1].seconds, 250);
}

TEST_F(Planner, DistantOrDifferentProblemsSayNothing) {
  for (const std::int64_t size : {1, 0, -64}) remember(size, {recipe("a2", 100)});
  EXPECT_EQ(rank_candidates(search(64))[0].seconds, 64);
  EXPECT_EQ(rank_candidates(search(1, "another kind"))[0].seconds, 1);
}

TEST_F(Planner, RecipesThatNoSolverOffersAreIgnoredAndTimedAfresh) {
  remember(1, {recipe("a9", 1e-9),
               recipe("z1", 1e-9),
               {"b", {{"n", 1}, {"threads", 1 << 30}}, 1e-9},
               {"b", {}, 1e-9}});
  const auto ranking = rank_candidates(search(1));
  EXPECT_EQ(names_of(ranking), (Names{"a2", "a1", "b1", "b2", "c1"}));
  EXPECT_EQ(ranking[0].basis, Basis::estimate);
  EXPECT_EQ(name_of(measure_candidates(search(1))[0]), "b2");
  EXPECT_EQ(timed.size(), 4);
}

TEST(Ranking, MarksTheChoiceAndSaysWhereTimesComeFrom) {
  const std::vector<Candidate> ranking{{"direct", {{"rows", 4}, {"patch", 0}}, 2e-4, Basis::wisdom},
                                       {"fft", {{"width", 64}}, 0.0125, Basis::estimate}};
  EXPECT_EQ(format_ranking(ranking),
            "* direct        0.2000 ms  stored wisdom          patch=0 rows=4\n"
            "  fft          12.5000 ms  estimated              width=64\n");
}

}  // namespace
}  // namespace faltung::test
