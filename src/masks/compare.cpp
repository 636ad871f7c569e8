#include "faltung/compare.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "convert/host_copy.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "masks/compare_options.hpp"
#include "masks/confusion.hpp"
#include "masks/distance_summary.hpp"
#include "masks/instances/instances.hpp"
#include "masks/request.hpp"
#include "masks/surface_distances.hpp"
#include "masks/tally.hpp"

namespace faltung {
namespace {

using Labels = std::vector<std::int64_t>;
using Progress = std::function<bool(double)>;

Labels without_repeats(Labels labels) {
  std::set<std::int64_t> seen;
  std::erase_if(labels, [&](std::int64_t label) { return !seen.insert(label).second; });
  return labels;
}

/// Whether each operand has one value besides 0, and the two are different ways to store truth. A lone 255
/// beside an empty operand is a label, unless the caller asked for label 1.
bool are_masks(std::span<const ConfusionMatrix> matrices, const CompareOptions& options) {
  if (options.instances == Instances::labels || !options.regions.empty() ||
      options.labels.value_or(Labels{1}) != Labels{1})
    return false;
  std::int64_t predicted = 0;
  std::int64_t actual = 0;
  const auto is_alone = [&](std::int64_t label, std::int64_t& only) {
    if (label == 0) return true;
    if (only == 0) only = label;
    return label == only && (label == 1 || masks::is_white(label));
  };
  for (const ConfusionMatrix& matrix : matrices) {
    for (const LabelPair& pair : matrix.pairs) {
      if (!is_alone(pair.prediction, predicted) || !is_alone(pair.reference, actual)) return false;
    }
  }
  if (predicted != 0 && predicted == options.ignore) {
    if (actual == 0) return false;
    reject(
        "the prediction holds only 0 and {0}, which is also the label to ignore, so it could be a mask or "
        "empty "
        "with gaps; give a threshold of 1 for a mask, or name the labels {1} and {0}",
        predicted, actual);
  }
  if (predicted == 0 || actual == 0) return options.labels && masks::is_white(predicted + actual);
  return predicted != actual;
}

/// Whether the lines along the axis that are not ignored each add up to 1. Others show within a few lines.
bool adds_up_to_one(const ConstView& values, int axis, std::optional<std::int64_t> ignore) {
  const std::int64_t length = values.shape()[axis];
  if (length < 2 || values.size() <= length) return false;
  std::vector<int> order(values.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order.back());
  const ConstView lines = transposed(values, order);
  const auto is_ignored = [&](double value) { return ignore && value == static_cast<double>(*ignore); };
  std::vector<double> slab(std::max<std::int64_t>(length, 1 << 12));
  bool has_line = false;
  for (const Box& box : slabs(lines.shape(), std::ssize(slab))) {
    convert_on_host(part_of(lines, box), View(slab.data(), box.shape));
    for (auto line = slab.begin(); line < slab.begin() + element_count(box.shape); line += length) {
      if (std::all_of(line, line + length, is_ignored)) continue;
      if (std::abs(std::accumulate(line, line + length, 0.0) - 1) > 1e-3) return false;
      has_line = true;
    }
  }
  return has_line;
}

/// A batch of one-hot pictures has the shape of a batch of volumes.
void refuse_one_hot_batch(const MaskView& reference, const CompareOptions& options) {
  const int first = options.batch_axes;
  if (first == 0 || options.channel_axis || std::ssize(reference.shape()) != first + 3 ||
      reference.is_packed() || reference.data().memory() != Memory::host)
    return;
  for (const int axis : {first, first + 2}) {
    if (!adds_up_to_one(reference.data(), axis, options.ignore)) continue;
    reject(
        "the reference is {0} and adds up to 1 along axis {1}, so its items could be one-hot pictures or "
        "volumes; give {1} as the channel axis, or for volumes insert one of length 1 and give that",
        to_string(reference.shape()), axis);
  }
}

/// Channels, or a reference with its own threshold, suggest a prediction of scores such as logits or bytes.
masks::CountedMasks count_uncut_prediction(const masks::Site& site, const masks::Cut& cut,
                                           std::int64_t items) {
  masks::Pair pair = site.pair;
  // The CPU checks a prediction of 0 and 1 as it counts. All else takes another pass.
  if (site.device.memory == Memory::host) {
    try {
      pair.prediction.is_zero_or_one = true;
      masks::CountedMasks counted = masks::count_by_rule({pair, site.device, site.stream}, cut, items);
      counted.pair.prediction.is_zero_or_one = false;
      return counted;
    } catch (const masks::FaultyOperand& fault) {
      if (fault.is_reference) throw;
    }
  }
  masks::CountedMasks counted = masks::count_by_rule(site, cut, items);
  pair = {site.pair.prediction, site.pair.prediction, pair.shape, false, pair.ignore};
  Labels found = masks::matrix_of(masks::make_engine({pair, site.device, site.stream})->confuse()).labels;
  std::erase(found, 0);
  if (found.size() > 1) {
    reject(
        "the prediction holds several values besides 0, from {} to {}, so all could be true or only the "
        "higher "
        "ones; give a threshold, which is 1 for all that are positive",
        found.front(), found.back());
  }
  return counted;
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

  void score_masks(const masks::Site& site) {
    const bool may_hold_scores = !options_.threshold && site.pair.prediction.type != ElementType::boolean &&
                                 (axes_.channels != 1 || options_.reference_threshold);
    const auto count = may_hold_scores ? count_uncut_prediction : masks::count_by_rule;
    const masks::CountedMasks counted =
        count(site, masks::cut_of(options_, axes_), axes_.items * axes_.channels);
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
    if (are_masks(matrices, options_)) {
      masks::Pair pair = site.pair;
      pair.is_binary = is_binary_ = true;
      masks::require_tolerances(options_, axes_, is_binary_);
      return score_masks({pair, site.device, site.stream});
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
  bool has_run_ = false;  ///< It does not for empty operands.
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
  // Only now are the operands checked, and sure to have arrived.
  refuse_one_hot_batch(reference, options);
  return std::move(comparison).scores();
}

}  // namespace faltung
