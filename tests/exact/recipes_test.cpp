// Through the solvers' own interface, where a test chooses the recipe and the bound.

#include <algorithm>

#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "runtime/registry.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

using exact::Problem;

/// By their estimates, the best first.
std::vector<Candidate> recipes_for(const Problem& problem, const Target& target) {
  std::vector<Candidate> candidates =
      exact::product_planner.enumerate(problem, find_device(target.device), target.method);
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  return candidates;
}

/// Runs twice, since a transform in place could spoil what is held.
testing::AssertionResult gives(const Candidate& candidate, const Problem& problem, const ConstView& a,
                               const ConstView& b, const Sums& expected, const std::string& device) {
  const auto executor = exact::product_planner.build(candidate, problem, find_device(device));
  const Array first = copy_to(a, device);
  const Array second = copy_to(b, device);
  executor->hold(second.address(), {});
  copy(make_terms(b.type(), b.shape(), Pattern::alternating).array(), second);
  testing::AssertionResult result = testing::AssertionSuccess();
  for (int run = 0; run < 2 && result; ++run) {
    const GuardedArray out(uint64, {std::ssize(expected.words)}, {.margin = 3}, device);
    if (executor->run(first.address(), out.view().address(), {}) != expected.fit) {
      result = testing::AssertionFailure() << "overflow is misjudged";
    } else if (!out.guards_intact()) {
      result = testing::AssertionFailure() << "it wrote outside the output";
    } else if (expected.fit) {
      result = same_words(words_of(out.elements()), expected.words);
    }
  }
  return result << fmt::format("; with {} for {} by {} terms up to {}, modulus {}",
                               to_string(candidate.parameters), a.size(), b.size(), problem.a.largest,
                               problem.modulus);
}

/// Lines of `type` with terms up to `largest`, which are residues if the options have a modulus.
struct Lines {
  ElementType type;
  std::int64_t a_size;
  std::int64_t b_size;
  std::uint64_t largest;
  ExactOptions options;

  [[nodiscard]] Terms terms(std::int64_t size, Pattern pattern, unsigned seed = 0) const {
    return make_terms(type, {size}, pattern, largest, seed);
  }

  [[nodiscard]] Problem problem() const {
    const Address unread{Memory::host, const_cast<Lines*>(this)};
    Problem posed = exact::reduce({unread, type, {a_size}}, {unread, type, {b_size}}, options).problem;
    posed.a.largest = posed.b.largest = largest;
    return posed;
  }

  void expect_right(std::span<const Candidate> candidates, const std::string& device) const {
    using enum Pattern;
    for (const auto& [first, second] :
         {std::pair(random, random), {highest, highest}, {highest, lowest}, {alternating, alternating}}) {
      const Terms a = terms(a_size, first);
      const Terms b = terms(b_size, second, 1);
      const Sums expected = expected_sums(a, b, options);
      for (const Candidate& each : candidates)
        EXPECT_TRUE(gives(each, problem(), a.array(), b.array(), expected, device));
    }
  }
};

class Recipes : public OnTarget {
 protected:
  /// 1, 3, 7 and 9 times powers of two.
  static std::vector<std::int64_t> lengths() {
    if (compiles_slowly()) return {256, 3 << 8, 7 << 8, 9 << 8};
    std::vector<std::int64_t> all;
    for (const int bits : {2, 5, 8, 12}) {
      if (bits > 8 && method() == "direct") break;
      for (const std::int64_t odd : {1, 3, 7, 9}) all.push_back(odd << bits);
    }
    return all;
  }

  /// All recipes, or where each costs seconds, the best of the length's own family.
  static std::vector<Candidate> tried(const Problem& problem, std::int64_t length) {
    std::vector<Candidate> candidates = recipes_for(problem, GetParam());
    EXPECT_FALSE(candidates.empty());
    if (!compiles_slowly() || candidates.empty()) return candidates;
    const auto own = std::ranges::find_if(candidates, [&](const Candidate& each) {
      return each.parameters.contains("odd") && each.parameters.at("odd") == length / (length & -length);
    });
    return {own == candidates.end() ? candidates.front() : *own};
  }

  /// Checks both sides of each point where the best recipe or its cost changes, and returns their number.
  static int sweep(int most_bits, const std::function<Lines(std::uint64_t)>& lines_for) {
    const auto best = [&](std::uint64_t scale) {
      return recipes_for(lines_for(scale).problem(), GetParam()).at(0);
    };
    const auto are_alike = [&](std::uint64_t first, std::uint64_t second) {
      return best(first).is_same_recipe(best(second)) && best(first).seconds == best(second).seconds;
    };
    const std::uint64_t last = ~std::uint64_t{0} >> (64 - most_bits);
    int changes = 0;
    for (std::uint64_t low = 1; low != last;) {
      std::uint64_t high = low > last / 2 ? last : 2 * low;
      if (!are_alike(low, high)) {
        while (high - low > 1) {
          const std::uint64_t middle = low + (high - low) / 2;
          (are_alike(low, middle) ? low : high) = middle;
        }
        ++changes;
        for (const std::uint64_t scale : {low, high})
          lines_for(scale).expect_right({{best(scale)}}, device());
      }
      low = high;
    }
    lines_for(last).expect_right({{best(last)}}, device());
    return changes;
  }
};

FALTUNG_EXACT_SUITE_OF(ExactRecipes, Recipes, Serves::convolutions);

TEST_P(ExactRecipes, EveryLengthFamilyFilledToItsEnd) {
  for (const std::int64_t length : lengths()) {
    std::vector<Lines> cases{{int64, length / 2 + 1, length / 2, 1 << 20, {}}};
    if (!compiles_slowly()) {
      cases.push_back({uint32, length / 2, length / 2 + 1, 998'244'352, {.modulus = 998'244'353}});
      cases.push_back(
          {uint32, length, length, 1'000'000'006, {.mode = ExactMode::cyclic, .modulus = 1'000'000'007}});
      cases.push_back({int16, length, length, 1 << 10, {.mode = ExactMode::negacyclic}});
    }
    for (const Lines& lines : cases) lines.expect_right(tried(lines.problem(), length), device());
  }
}

TEST_P(ExactRecipes, BothSidesOfEveryChangeOfWidth) {
  const auto integers = [](ElementType type) {
    return [type](std::uint64_t scale) { return Lines{type, 128, 128, scale, {}}; };
  };
  EXPECT_GT(sweep(63, integers(int64)), 0);
  EXPECT_GT(sweep(64, integers(uint64)), 0);
  sweep(63, [](std::uint64_t scale) {
    return Lines{uint64, 128, 128, 2 * scale, {.modulus = 2 * scale + 1}};
  });
}

// Small tiles give a short line the passes of a long one.
TEST_P(ExactRecipes, SeveralPassesAndLongLeaves) {
  if (device() == "cpu" || method() != "ntt") GTEST_SKIP() << "only a GPU's ntt has these";
  const std::vector<Candidate> small_tiles{{"ntt", {{"odd", 5}, {"tile", 64}}}};
  Lines{uint32, 2560, 2561, 2'013'265'920, {.modulus = 2'013'265'921}}.expect_right(small_tiles, device());
  // This prime has roots of unity for 32 leaves.
  const std::vector<Candidate> few_roots{{"ntt", {{"odd", 3}, {"tile", 4096}}}};
  Lines{uint32, 384, 384, 96, {.mode = ExactMode::negacyclic, .modulus = 97}}.expect_right(few_roots,
                                                                                           device());
}

TEST_P(ExactRecipes, LinesThatWrapByThemselvesTakeHalfTheMemory) {
  if (method() != "ntt") GTEST_SKIP() << "only ntt has both wraps";
  const auto bytes = [](ExactMode mode) {
    const Problem problem =
        Lines{uint32, 512, 512, 998'244'352, {.mode = mode, .modulus = 998'244'353}}.problem();
    return exact::planner.build(recipes_for(problem, GetParam()).at(0), problem, find_device(device()))
        ->scratch_bytes();
  };
  for (const ExactMode mode : {ExactMode::cyclic, ExactMode::negacyclic})
    EXPECT_LT(bytes(mode), bytes(ExactMode::full) * 2 / 3);
}

FALTUNG_EXACT_SUITE_OF(ProductRecipes, Recipes, Serves::products);

TEST_P(ProductRecipes, EveryLengthFamilyFilledToItsEnd) {
  for (const std::int64_t digits : lengths()) {
    const std::int64_t limbs = digits / 4;
    for (const auto& [a, b] : {std::pair(random_words(limbs), random_words(limbs, 1)),
                               {Words(limbs, ~std::uint64_t{0}), Words(limbs, ~std::uint64_t{0})}}) {
      const Problem problem = exact::reduce_product(view_of(a), view_of(b)).problem;
      for (const Candidate& each : tried(problem, digits))
        EXPECT_TRUE(gives(each, problem, view_of(a), view_of(b), {{}, gmp_product(a, b)}, device()));
    }
  }
}

}  // namespace
}  // namespace faltung::test
