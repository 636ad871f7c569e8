#include "masks/surface_distances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"

namespace faltung::masks {
namespace {

/// NumPy's default: between the two nearest ranks, in proportion.
double percentile_95(std::span<double> squares) {
  const double rank = 0.95 * static_cast<double>(squares.size() - 1);
  const auto below = squares.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(squares.begin(), below, squares.end());
  const double low = std::sqrt(*below);
  const double high =
      below + 1 == squares.end() ? low : std::sqrt(*std::min_element(below + 1, squares.end()));
  return low + (rank - std::floor(rank)) * (high - low);
}

SurfaceDistances summarise(std::span<double> predicted, std::span<double> actual, double tolerance) {
  // A distance that equals the tolerance is within it, even if a file or a device rounded to float32.
  const double bound = tolerance * tolerance * (1 + 1e-6);
  long double sum = 0;
  double largest = 0;
  std::int64_t within = 0;
  for (const std::span<double> squares : {predicted, actual}) {
    for (const double square : squares) {
      sum += std::sqrt(square);
      largest = std::max(largest, square);
      within += square <= bound ? 1 : 0;
    }
  }
  const auto count = static_cast<double>(predicted.size() + actual.size());
  return {.hd = std::sqrt(largest),
          .hd95 = std::max(percentile_95(predicted), percentile_95(actual)),
          .assd = static_cast<double>(sum / count),
          .nsd = static_cast<double>(within) / count};
}

Bounds around(const Bounds& first, const Bounds& second) {
  Bounds both;
  for (std::size_t axis = 0; axis < both.begin.size(); ++axis) {
    both.begin.at(axis) = std::min(first.begin.at(axis), second.begin.at(axis));
    both.end.at(axis) = std::max(first.end.at(axis), second.end.at(axis));
  }
  return both;
}

}  // namespace

void measure_surfaces(Engine& engine, std::span<Score> scores, std::span<const std::int64_t> present,
                      const Spacing& spacing, const CompareOptions& options) {
  std::vector<Score*> measured;
  for (Score& score : scores) {
    if (score.counts.tp + std::min(score.counts.fp, score.counts.fn) > 0) measured.push_back(&score);
  }
  if (measured.empty()) return;

  const std::vector<Bounds> bounds = engine.bound(present);
  std::vector<Structure> structures;
  std::vector<double> work_before{0};
  for (const Score* score : measured) {
    Structure& structure = structures.emplace_back();
    for (const std::int64_t label : score->labels) {
      const auto found = std::ranges::lower_bound(present, label);
      if (found == present.end() || *found != label) continue;
      const Bounds& own = bounds[found - present.begin()];
      structure.bounds = structure.labels.empty() ? own : around(structure.bounds, own);
      structure.labels.push_back(label);
    }
    work_before.push_back(work_before.back() + static_cast<double>(structure.bounds.volume()));
  }
  const auto take = [&](std::size_t index, std::span<double> predicted, std::span<double> actual) {
    measured[index]->distances = summarise(predicted, actual, options.tolerance);
  };
  engine.measure(structures, spacing, take, [&](std::size_t done) {
    if (options.on_progress && !options.on_progress(work_before[done] / work_before.back()))
      fail(ErrorKind::cancelled, "the comparison was cancelled");
  });
}

SurfaceDistances distances_without_surface(const Counts& counts) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  if (counts.fp + counts.fn == 0) return {undefined, undefined, undefined, undefined};
  return {infinite, infinite, infinite, 0};
}

}  // namespace faltung::masks
