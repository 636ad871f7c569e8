#include "faltung/compare.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "ops/masks/compare_options.hpp"
#include "ops/masks/confusion.hpp"
#include "ops/masks/distance_summary.hpp"
#include "ops/masks/instances/instances.hpp"
#include "ops/masks/one_hot.hpp"
#include "ops/masks/prediction_rule.hpp"
#include "ops/masks/request.hpp"
#include "ops/masks/surface_distances.hpp"
#include "ops/masks/tally.hpp"

namespace faltung {
namespace {

using Labels = std::vector<std::int64_t>;
using Progress = std::function<bool(double)>;

Labels without_repeats(Labels labels) {
  std::set<std::int64_t> seen;
  std::erase_if(labels, [&](std::int64_t label) { return !seen.insert(label).second; });
  return labels;
}

/// The share of the voxels that are set in the reference.
double share_set(std::span<const Counts> items) {
  std::int64_t set = 0;
  std::int64_t all = 0;
  for (const Counts& item : items) {
    set += item.tp + item.fn;
    all += item.tp + item.fp + item.fn + item.tn;
  }
  return static_cast<double>(set) / static_cast<double>(std::max<std::int64_t>(all, 1));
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

/// The scores of every item, as they are found.
class Comparison {
 public:
  Comparison(const MaskView& prediction, const MaskView& reference, const CompareOptions& options)
      : options_(options),
        types_{prediction.data().type(), reference.data().type()},
        axes_(prediction.shape(), options),
        is_binary_(options.threshold || options.reference_threshold || axes_.channels != 1 ||
                   masks::holds_only_truth(prediction) || masks::holds_only_truth(reference)) {
    masks::require_options(options, reference, axes_, is_binary_);
  }

  [[nodiscard]] bool is_binary() const { return is_binary_; }
  [[nodiscard]] std::span<const int> leading_axes() const { return axes_.leading; }

  void run(const masks::Site& site, std::span<const int> order) {
    has_run_ = true;
    order_ = order;
    set_spacing(order.last(axes_.spatial.size()));
    is_binary_ ? score_masks(site) : score_labels(site);
  }

  [[nodiscard]] std::vector<Score> scores() && {
    for (std::int64_t item = 0; item < axes_.items && !has_run_; ++item) {
      if (!is_binary_) add_labels(item, {});
      for (const std::int64_t label : labels_of_masks())
        add(item, std::to_string(label), {label}, {}, ReferenceRule::mask);
    }
    return std::move(scores_);
  }

 private:
  void set_spacing(std::span<const int> order) {
    const std::vector<double>& given = options_.spacing;
    for (std::size_t axis = 0; axis < order.size() && !given.empty(); ++axis) {
      const auto place = std::ranges::find(axes_.spatial, order[axis]) - axes_.spatial.begin();
      spacing_.at(spacing_.size() - order.size() + axis) = given[given.size() == 1 ? 0 : place];
    }
  }

  [[nodiscard]] Labels labels_of_masks() const {
    if (!is_binary_) return {};
    if (axes_.channels == 1) return {1};
    if (options_.labels) return without_repeats(*options_.labels);
    Labels labels(std::max<std::int64_t>(axes_.channels - 1, 0));
    std::iota(labels.begin(), labels.end(), 1);
    return labels;
  }

  [[nodiscard]] bool may_be_one_hot() const {
    return options_.batch_axes > 0 && !options_.channel_axis && std::ssize(order_) == options_.batch_axes + 3;
  }

  void score_masks(const masks::Site& site) {
    const masks::CountedMasks counted =
        masks::count_as_masks(site, masks::cut_of(options_, axes_), axes_.items * axes_.channels);
    if (may_be_one_hot()) {
      const bool is_cut = counted.rule != ReferenceRule::mask;
      masks::refuse_one_hot_batch(site, order_,
                                  is_cut ? std::nullopt : std::optional(share_set(counted.counts)));
    }
    masks::Volumes volumes({counted.pair, site.device, site.stream}, axes_.leading.size());
    const Labels labels = labels_of_masks();
    steps_ = axes_.items * std::ssize(labels);
    for (std::int64_t item = 0; item < axes_.items; ++item) {
      for (const std::int64_t label : labels) {
        const std::int64_t index = axes_.channels == 1 ? item : item * axes_.channels + label;
        // To the engine, every mask is label 1.
        add(item, std::to_string(label), {1}, counted.counts[index], counted.rule);
        measure(volumes, index, {}, scores_.size() - 1);
        scores_.back().labels = {label};
      }
    }
  }

  void score_labels(const masks::Site& site) {
    masks::Volumes volumes(site, axes_.leading.size());
    std::vector<ConfusionMatrix> matrices(axes_.items);
    for (std::int64_t item = 0; item < axes_.items; ++item)
      matrices[item] = masks::matrix_of(volumes.engine_at(item)->confuse());
    if (masks::are_masks(matrices, options_)) {
      masks::Pair pair = site.pair;
      pair.is_binary = is_binary_ = true;
      masks::require_tolerances(options_, axes_, is_binary_);
      return score_masks({pair, site.device, site.stream});
    }
    if (may_be_one_hot()) {
      std::vector<Counts> ones(axes_.items);
      std::ranges::transform(matrices, ones.begin(),
                             [](const auto& matrix) { return masks::Tally(matrix).counts_of(Labels{1}); });
      masks::refuse_one_hot_batch(site, order_, share_set(ones));
    }
    steps_ = axes_.items;
    for (std::int64_t item = 0; item < axes_.items; ++item) {
      const std::size_t first = scores_.size();
      add_labels(item, matrices[item]);
      measure(volumes, item, matrices[item], first);
    }
  }

  void add_labels(std::int64_t item, const ConfusionMatrix& matrix) {
    const bool is_unsigned = masks::are_unsigned(matrix, types_[0], types_[1]);
    const bool is_one_class = options_.instances == Instances::labels;
    const bool are_named = options_.labels && !is_one_class;
    Labels labels = are_named ? without_repeats(*options_.labels) : matrix.labels;
    if (!are_named) std::erase_if(labels, [&](auto label) { return label == 0 || label == options_.ignore; });
    if (is_unsigned && !are_named && !is_one_class)
      std::ranges::rotate(labels, std::ranges::lower_bound(labels, 0));
    const masks::Tally tally(matrix);
    const auto add_union = [&](std::string name, Labels members) {
      const Counts counts = tally.counts_of(members);
      add(item, std::move(name), std::move(members), counts, ReferenceRule::labels);
    };
    if (is_one_class) add_union("1", std::exchange(labels, {}));
    for (const std::int64_t label : labels)
      add_union(is_unsigned ? std::to_string(static_cast<std::uint64_t>(label)) : std::to_string(label),
                {label});
    for (const Region& region : options_.regions) {
      const std::set members(region.labels.begin(), region.labels.end());
      add_union(region.name, {members.begin(), members.end()});
    }
  }

  void add(std::int64_t item, std::string name, Labels labels, const Counts& counts, ReferenceRule rule) {
    Score& score = scores_.emplace_back(
        Score{std::move(name), std::move(labels), counts, {}, {}, item, rule, options_.convention});
    if (options_.distances) score.distances = masks::distances_without_surface(counts.fp + counts.fn == 0);
    if (options_.instances != Instances::none) score.instances = masks::no_instances(options_);
  }

  /// One step of the work: the distances and instances of the scores from `first` on.
  void measure(masks::Volumes& volumes, std::int64_t index, const ConfusionMatrix& matrix,
               std::size_t first) {
    const bool has_instances = options_.instances != Instances::none;
    if (!options_.distances && !has_instances) return;
    const std::unique_ptr<masks::Engine> engine = volumes.engine_at(index);
    const std::span<Score> scores = std::span(scores_).subspan(first);
    const double turn = !options_.distances ? 0 : has_instances ? 0.5 : 1;
    if (options_.distances) add_distances(*engine, scores, spacing_, options_, part_of_step(0, turn));
    if (has_instances)
      masks::score_instances(*engine, matrix, scores, spacing_, options_, part_of_step(turn, 1));
    ++steps_done_;
  }

  [[nodiscard]] Progress part_of_step(double begin, double end) const {
    return [this, begin, end](double done) {
      return !options_.on_progress ||
             options_.on_progress((steps_done_ + std::lerp(begin, end, done)) / static_cast<double>(steps_));
    };
  }

  const CompareOptions& options_;
  std::array<ElementType, 2> types_;
  masks::BatchAxes axes_;
  bool is_binary_;
  bool has_run_ = false;        ///< It does not for empty operands.
  std::span<const int> order_;  ///< That of the engine's axes, during `run`.
  masks::Spacing spacing_{1, 1, 1};
  std::int64_t steps_ = 1;
  double steps_done_ = 0;
  std::vector<Score> scores_;
};

}  // namespace

std::vector<Score> compare(const MaskView& prediction, const MaskView& reference,
                           const CompareOptions& options, Stream stream) {
  Comparison comparison(prediction, reference, options);
  masks::with_engine({prediction, reference, comparison.is_binary(), options.threshold, options.ignore,
                      options.device, true, options.distances, comparison.leading_axes()},
                     stream, [&](masks::Engine& engine, std::span<const int> order) {
                       comparison.run(engine.site(), order);
                     });
  return std::move(comparison).scores();
}

}  // namespace faltung
