#pragma once

// In a problem that has its parts `as_pair`, the imaginary part of each sample and result follows the real
// one. Each kernel holds its real parts, and then its negated imaginary parts. What cannot take that through
// one transform makes it of four real convolutions on strided views of the parts, which are its terms.

#include <deque>
#include <functional>

#include "ops/convolve/solver.hpp"

namespace faltung::convolution {

/// Each part of the result has two. The first goes to scratch memory, and the second is stored added to it.
struct Term {
  int taps;  ///< Which half of the kernel.
  double sign;
  int input;
  std::optional<int> output;  ///< None for scratch memory.
};

constexpr std::array<Term, 4> terms{{{0, 1, 1, {}}, {1, -1, 0, 1}, {0, 1, 0, {}}, {1, 1, 1, 0}}};

[[nodiscard]] Problem problem_of(const Term& term, Problem complex);

/// The kernel's extents, with the halves of a complex one following each other along z.
[[nodiscard]] Triple extents_of_taps(const Problem& problem);

/// Plane `index` of each kernel in a stack on the device, whose kernels are made of planes of `count` taps.
[[nodiscard]] View plane_of(const Buffer& stack, const Problem& problem, std::int64_t count, int index);

class Terms final : public Executor {
 public:
  using Build = std::function<std::unique_ptr<Executor>(const Problem& term)>;

  /// `build` is called for each of the `terms` in turn. Its executors store outputs of these `extents`.
  Terms(const Problem& complex, const Triple& extents, const Build& build, const Device& device);

  void set_taps(const TapStack& taps, Stream stream) override;
  void run(const Operands& operands, Stream stream) override;
  [[nodiscard]] std::int64_t scratch_bytes() const override;

 private:
  Problem problem_;
  Triple extents_;
  std::vector<std::unique_ptr<Executor>> executors_;
  std::deque<TapStack> stacks_;
  Buffer scratch_;
};

[[nodiscard]] inline bool is_pair(const Problem& problem) { return problem.parts == Parts::as_pair; }

/// Makes a solver serve the complex problems that it `cannot_take` by their terms.
template <Solver (*inner)(), bool (*cannot_take)(const Problem&) = is_pair>
Solver with_terms() {
  static constexpr auto seen = [](const Problem& problem) {
    return cannot_take(problem) ? problem_of(terms.front(), problem) : problem;
  };
  const auto objection = [](const Problem& problem, const Device& device) {
    return inner().objection == nullptr ? Objection() : inner().objection(seen(problem), device);
  };
  const auto recipes = [](const Problem& problem, const Device& device) {
    std::vector<Recipe> found = inner().recipes(seen(problem), device);
    for (Recipe& recipe : found) recipe.estimated_seconds *= cannot_take(problem) ? terms.size() : 1;
    return found;
  };
  const auto build = [](const Problem& problem, const Parameters& parameters,
                        const Device& device) -> std::unique_ptr<Executor> {
    const auto build_one = [&](const Problem& each) { return inner().build(each, parameters, device); };
    if (!cannot_take(problem)) return build_one(problem);
    return std::make_unique<Terms>(problem, problem.output, build_one, device);
  };
  return {objection, recipes, build};
}

}  // namespace faltung::convolution
