#include "faltung/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "masks/confusion.hpp"
#include "masks/distance_summary.hpp"
#include "masks/instances/instances.hpp"
#include "masks/request.hpp"
#include "masks/surface_distances.hpp"

namespace faltung {
namespace {

using Labels = std::vector<std::int64_t>;
using Progress = std::function<bool(double)>;

bool holds_only_truth(const MaskView& mask) {
  return mask.is_packed() || mask.data().type() == ElementType::boolean;
}

void require_tolerance(double tolerance) {
  if (!std::isfinite(tolerance) || tolerance < 0)
    reject("the tolerance is {}; it must be finite and not negative", tolerance);
}

void require_geometry(const CompareOptions& options, std::size_t rank) {
  if (options.spacing.size() > 1 && options.spacing.size() != rank) {
    reject("the spacing has {} values, but the masks have {} axes; give one for each, or one for all",
           options.spacing.size(), rank);
  }
  // Within these, squares stay far inside the range of float32.
  if (!std::ranges::all_of(options.spacing, [](double step) { return step >= 1e-12 && step <= 1e9; }))
    reject("the spacing is {}; each value must be from 1e-12 to 1e9", fmt::join(options.spacing, ","));
  require_tolerance(options.tolerance);
  for (const auto& [name, tolerance] : options.tolerances) require_tolerance(tolerance);
  if (options.distances && (rank < 1 || rank > 3))
    reject("the masks have {} axes, and distances need one to three; compare each volume by itself", rank);
}

void require_choice_of_labels(const CompareOptions& options, bool is_binary) {
  std::set<std::string_view> names;
  for (const Region& region : options.regions) {
    if (region.name.find_first_not_of("-0123456789") == std::string::npos)
      reject("a region is named '{}', which could be taken for a label; give it a name with a letter",
             region.name);
    if (!names.insert(region.name).second) reject("two regions are named '{}'", region.name);
    if (region.labels.empty()) reject("region '{}' has no labels", region.name);
  }
  if (is_binary && (!options.regions.empty() || options.labels.value_or(Labels{1}) != Labels{1}))
    reject(
        "labels or regions were named, but a threshold or a bool or packed operand leaves only the label 1");
}

/// Each label's voxels in the prediction, in the reference and in both.
class Tally {
 public:
  explicit Tally(const ConfusionMatrix& matrix) : matrix_(matrix), sums_(matrix.labels.size()) {
    for (const LabelPair& pair : matrix.pairs) {
      total_ += pair.count;
      Sums& predicted = sums_[place_of(pair.prediction)];
      predicted.predicted += pair.count;
      if (pair.prediction == pair.reference) predicted.both += pair.count;
      sums_[place_of(pair.reference)].actual += pair.count;
    }
  }

  /// Of the union of ascending labels.
  [[nodiscard]] Counts counts_of(const Labels& labels) const {
    Sums sums;
    if (labels.size() == 1) {
      if (std::ranges::binary_search(matrix_.labels, labels.front())) sums = sums_[place_of(labels.front())];
    } else {
      for (const LabelPair& pair : matrix_.pairs) {
        const bool is_predicted = std::ranges::binary_search(labels, pair.prediction);
        const bool is_actual = std::ranges::binary_search(labels, pair.reference);
        sums.predicted += is_predicted ? pair.count : 0;
        sums.actual += is_actual ? pair.count : 0;
        sums.both += is_predicted && is_actual ? pair.count : 0;
      }
    }
    return masks::counts_from(sums.both, sums.predicted, sums.actual, total_);
  }

 private:
  struct Sums {
    std::int64_t both = 0;
    std::int64_t predicted = 0;
    std::int64_t actual = 0;
  };

  [[nodiscard]] std::size_t place_of(std::int64_t label) const {
    // Labels often follow each other without a gap.
    const std::size_t guess =
        static_cast<std::size_t>(label) - static_cast<std::size_t>(matrix_.labels.front());
    if (guess < matrix_.labels.size() && matrix_.labels[guess] == label) return guess;
    return std::ranges::lower_bound(matrix_.labels, label) - matrix_.labels.begin();
  }

  const ConfusionMatrix& matrix_;
  std::vector<Sums> sums_;
  std::int64_t total_ = 0;
};

std::vector<Score> scores_of(const ConfusionMatrix& matrix, const CompareOptions& options, bool is_binary,
                             bool is_unsigned) {
  const bool is_one_class = options.instances == Instances::labels;
  const bool are_named = options.labels && !is_one_class;
  Labels labels = is_binary ? Labels{1} : are_named ? *options.labels : matrix.labels;
  if (are_named) {
    std::set<std::int64_t> seen;
    std::erase_if(labels, [&](std::int64_t label) { return !seen.insert(label).second; });
  } else if (!is_binary) {
    std::erase_if(labels, [&](std::int64_t label) { return label == 0 || label == options.ignore; });
  }
  if (is_unsigned && !are_named && !is_one_class)
    std::ranges::rotate(labels, std::ranges::lower_bound(labels, 0));
  const Tally tally(matrix);
  std::vector<Score> scores;
  const auto add = [&](std::string name, Labels members) {
    const Counts counts = tally.counts_of(members);
    scores.push_back({std::move(name), std::move(members), counts, std::nullopt});
    if (options.distances)
      scores.back().distances = masks::distances_without_surface(counts.fp + counts.fn == 0);
    if (options.instances != Instances::none) scores.back().instances = masks::no_instances(options);
  };
  if (is_one_class) add("1", std::exchange(labels, {}));
  for (const std::int64_t label : labels)
    add(is_unsigned ? std::to_string(static_cast<std::uint64_t>(label)) : std::to_string(label), {label});
  for (const Region& region : options.regions) {
    const std::set members(region.labels.begin(), region.labels.end());
    add(region.name, {members.begin(), members.end()});
  }
  return scores;
}

std::vector<LabelPair> pairs_of(const Counts& counts) {
  return {{1, 1, counts.tp}, {1, 0, counts.fp}, {0, 1, counts.fn}, {0, 0, counts.tn}};
}

masks::Spacing spacing_along(std::span<const int> order, const std::vector<double>& given) {
  masks::Spacing spacing{1, 1, 1};
  for (std::size_t axis = 0; axis < order.size() && !given.empty(); ++axis)
    spacing.at(spacing.size() - order.size() + axis) = given[given.size() == 1 ? 0 : order[axis]];
  return spacing;
}

/// For the scores that have voxels in both masks.
void add_distances(masks::Engine& engine, std::span<Score> scores, const masks::Spacing& spacing,
                   const CompareOptions& options, const Progress& on_progress) {
  std::vector<Score*> measured;
  std::vector<masks::Structure> structures;
  for (Score& score : scores) {
    if (score.counts.tp + std::min(score.counts.fp, score.counts.fn) == 0) continue;
    const auto own = options.tolerances.find(score.name);
    measured.push_back(&score);
    structures.push_back(
        {score.labels, score.labels, own == options.tolerances.end() ? options.tolerance : own->second});
  }
  const std::vector<SurfaceDistances> distances =
      masks::measure_surfaces(engine, structures, spacing, options.convention, on_progress);
  for (std::size_t index = 0; index < measured.size(); ++index) measured[index]->distances = distances[index];
}

/// For a part of the work, which takes the whole from the share `begin` to `end`.
Progress part_of(const Progress& whole, double begin, double end) {
  return [&whole, begin, end](double done) { return !whole || whole(std::lerp(begin, end, done)); };
}

void add_measures(masks::Engine& engine, const ConfusionMatrix& matrix, std::span<Score> scores,
                  const masks::Spacing& spacing, const CompareOptions& options) {
  const bool has_instances = options.instances != Instances::none;
  const double turn = !options.distances ? 0 : has_instances ? 0.5 : 1;
  if (options.distances)
    add_distances(engine, scores, spacing, options, part_of(options.on_progress, 0, turn));
  if (has_instances)
    masks::score_instances(engine, matrix, scores, spacing, options, part_of(options.on_progress, turn, 1));
}

}  // namespace

std::vector<Score> compare(const MaskView& prediction, const MaskView& reference,
                           const CompareOptions& options, Stream stream) {
  const bool is_binary = options.threshold || holds_only_truth(prediction) || holds_only_truth(reference);
  const auto score = [&](const ConfusionMatrix& matrix) {
    return scores_of(matrix, options, is_binary,
                     masks::are_unsigned(matrix, prediction.data().type(), reference.data().type()));
  };
  require_geometry(options, prediction.shape().size());
  require_choice_of_labels(options, is_binary);
  masks::require_instance_options(options, prediction.shape(), is_binary);

  std::optional<std::vector<Score>> scores;
  const auto work = [&](masks::Engine& engine, std::span<const int> order) {
    const ConfusionMatrix matrix =
        masks::matrix_of(is_binary ? pairs_of(engine.count(1).front()) : engine.confuse());
    scores = score(matrix);
    if (options.distances || options.instances != Instances::none)
      add_measures(engine, matrix, *scores, spacing_along(order, options.spacing), options);
  };
  masks::with_engine({prediction, reference, is_binary, options.threshold, options.ignore, options.device,
                      true, options.distances},
                     stream, work);
  return scores ? std::move(*scores) : score({});
}

}  // namespace faltung
