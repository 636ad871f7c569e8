#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// What the planner needs to know about one problem on one device.
struct Search {
  const Device& device;
  Signature problem;
  /// Every candidate with its estimate, for a problem of this kind and the given sizes.
  std::function<std::vector<Candidate>(std::span<const std::int64_t> sizes)> enumerate;
  /// Times the candidates. One that cannot be built gets an infinite time.
  std::function<std::vector<double>(std::span<const Candidate>)> time;
};

/// Completes the problem's kind with the CPU's thread count, and with a `restriction` such as " at lengths 8
/// to 16". A restricted problem has times of its own, but its estimates learn from the unrestricted one's.
[[nodiscard]] Search for_wisdom(Search search, const std::string& restriction);

/// The candidates, fastest first, without running anything. A method with wisdom for this very problem has
/// those times. Other estimates are scaled by how they fared on the nearest problem for which their method
/// was ever measured, here or for the shipped tuning data.
[[nodiscard]] std::vector<Candidate> rank_candidates(const Search& search);

struct Thoroughness {
  std::size_t recipes_per_method = 5;
  /// A method whose estimate is this many times the best one is not worth timing.
  double hopeless_ratio = 8;
  bool ignore_wisdom = false;
};

/// The same, after timing the promising candidates of each method that has no wisdom yet, and storing the
/// times.
[[nodiscard]] std::vector<Candidate> measure_candidates(const Search& search,
                                                        const Thoroughness& thoroughness = {});

/// "rows=4 width=128".
[[nodiscard]] std::string to_string(const Parameters& parameters);

/// A table of the best few candidates of each method, with the first marked as the choice.
[[nodiscard]] std::string format_ranking(std::span<const Candidate> ranking);

}  // namespace faltung
