// Scores that share no label make one group, and one pass finds the instances of them all. So any number of
// labels cost as much as one, and only regions that overlap them or each other add passes.

#include "ops/masks/instances/instances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/fail.hpp"
#include "ops/masks/confusion.hpp"
#include "ops/masks/instances/matching.hpp"
#include "ops/masks/surface_distances.hpp"
#include "runtime/registry.hpp"

namespace faltung::masks {
namespace {

constexpr int most_dilation = 50;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct ScoreGroup {
  std::vector<Score*> scores;  ///< The first is of kind 1.
  std::map<std::int64_t, std::int64_t> kind_by_label;

  [[nodiscard]] std::vector<LabelKind> kinds() const {
    std::vector<LabelKind> list;
    list.reserve(kind_by_label.size());
    for (const auto& [label, kind] : kind_by_label) list.push_back({label, kind});
    return list;
  }
};

std::vector<ScoreGroup> groups_of(std::span<Score> scores) {
  std::vector<ScoreGroup> groups;
  for (Score& score : scores) {
    if (score.counts.tp + score.counts.fp + score.counts.fn == 0) continue;
    auto group = std::ranges::find_if(groups, [&](const ScoreGroup& each) {
      return std::ranges::none_of(score.labels,
                                  [&](auto label) { return each.kind_by_label.contains(label); });
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->scores.push_back(&score);
    for (const std::int64_t label : score.labels) group->kind_by_label[label] = std::ssize(group->scores);
  }
  return groups;
}

/// `distances` has one entry for each match.
double mean_hd95(const Matching& matching, std::span<const SurfaceDistances> distances,
                 const CompareOptions& options) {
  const bool is_brats = options.instances == Instances::brats;
  const auto matched = static_cast<double>(matching.matches.size());
  const auto unmatched = static_cast<double>(matching.false_finds + matching.misses);
  double sum = 0;
  for (const SurfaceDistances& each : distances)
    sum += is_brats && std::isinf(each.hd95) ? options.lesions.penalty : each.hd95;
  if (is_brats)
    return matched + unmatched == 0 ? 0 : (sum + options.lesions.penalty * unmatched) / (matched + unmatched);
  if (matched > 0) return sum / matched;
  return unmatched > 0 ? std::numeric_limits<double>::infinity() : undefined;
}

InstanceScores scores_of(const Matching& matching, std::span<const SurfaceDistances> distances,
                         const CompareOptions& options) {
  const Counts found{std::ssize(matching.matches), matching.false_finds, matching.misses};
  const std::int64_t all = found.tp + found.fp + found.fn;
  double ious = 0;
  double dices = 0;
  for (const Match& match : matching.matches) {
    ious += match.counts.iou();
    dices += match.counts.dice();
  }
  const double dice_of_nothing = options.instances == Instances::brats ? 1 : undefined;
  return {.instance_tp = found.tp,
          .instance_fp = found.fp,
          .instance_fn = found.fn,
          .f1 = found.dice(),
          .pq = all == 0 ? undefined : 2 * ious / static_cast<double>(all + found.tp),
          .instance_dice = all == 0 ? dice_of_nothing : dices / static_cast<double>(all),
          .instance_hd95 =
              options.distances ? std::optional(mean_hd95(matching, distances, options)) : std::nullopt};
}

class GroupScorer {
 public:
  GroupScorer(const ScoreGroup& group, const Spacing& spacing, const CompareOptions& options,
              std::function<bool(double)> on_progress)
      : group_(group),
        kinds_(group.kinds()),
        spacing_(spacing),
        options_(options),
        on_progress_(std::move(on_progress)) {}

  void score_labels(Engine& engine, const ConfusionMatrix& matrix) const {
    const auto kind = [this](std::int64_t label) { return kind_of(label, kinds_); };
    finish(engine, match_by_overlap({matrix, kind, kind, group_.scores.size()}));
  }

  void score_components(const Site& site) const {
    const bool is_brats = options_.instances == Instances::brats;
    const int steps = is_brats ? options_.lesions.dilation : 0;
    const Point shape = volume_shape(site.pair.shape);
    auto predicted = connect(site, {Role::prediction, kinds_, joining_reach(0, shape)});
    auto actual = connect(site, {Role::reference, kinds_, joining_reach(steps, shape)});
    std::vector<Contact> contacts;
    if (is_brats) contacts = actual->contacts(*predicted, dilated_reach(steps, shape));
    const Numbered prediction(site, std::move(predicted));
    const Numbered reference(site, std::move(actual));

    const std::unique_ptr<Engine> engine = engine_over(prediction, reference, site);
    const ConfusionMatrix overlaps = matrix_of(engine->confuse());
    const InstancePair pair{overlaps, std::cref(prediction), std::cref(reference), group_.scores.size()};
    // The slack is for spacings from an oblique float32 affine, such as 1.00000002.
    const auto counts = [this](std::int64_t voxels) {
      return static_cast<double>(voxels) * spacing_[0] * spacing_[1] * spacing_[2] >
             options_.lesions.least_volume * (1 + 1e-6);
    };
    finish(*engine, is_brats ? match_lesions(pair, std::move(contacts), counts) : match_by_overlap(pair));
  }

 private:
  /// A volume of the numbers of components. Called with a number, it gives the kind.
  struct Numbered {
    Numbered(const Site& site, std::unique_ptr<ComponentSet> components)
        : voxels(allocate_on(site.device, element_count(site.pair.shape) * size_of(ElementType::int32))),
          kinds(components->kinds()) {
      components->paint(voxels.address);
    }

    std::uint32_t operator()(std::int64_t number) const { return kinds[number]; }

    Buffer voxels;
    std::vector<std::uint32_t> kinds;
  };

  static std::unique_ptr<Engine> engine_over(const Numbered& prediction, const Numbered& reference,
                                             const Site& site) {
    Pair pair;
    pair.prediction = {prediction.voxels.address, ElementType::int32};
    pair.reference = {reference.voxels.address, ElementType::int32};
    pair.shape = site.pair.shape;
    if (site.pair.ignore) pair.ignore = ignored_number;
    return make_engine({pair, site.device, site.stream});
  }

  /// `engine` has the volumes whose values are the instances.
  void finish(Engine& engine, std::span<const Matching> matchings) const {
    std::vector<Structure> structures;
    for (const Matching& matching : options_.distances ? matchings : matchings.first(0)) {
      for (const Match& match : matching.matches)
        structures.push_back({match.predicted, {match.actual}, options_.tolerance});
    }
    const Convention convention =
        options_.instances == Instances::brats ? Convention::deepmind : options_.convention;
    std::vector<SurfaceDistances> distances;
    if (!structures.empty())
      distances = measure_surfaces(engine, structures, spacing_, convention, on_progress_);
    std::span<const SurfaceDistances> rest = distances;
    for (std::size_t kind = 0; kind < matchings.size(); ++kind) {
      const std::size_t measured = options_.distances ? matchings[kind].matches.size() : 0;
      group_.scores[kind]->instances = scores_of(matchings[kind], rest.first(measured), options_);
      rest = rest.subspan(measured);
    }
  }

  const ScoreGroup& group_;
  std::vector<LabelKind> kinds_;
  Spacing spacing_;
  const CompareOptions& options_;
  std::function<bool(double)> on_progress_;
};

void require_lesion_rules(const LesionRules& rules) {
  if (rules.dilation < 0 || rules.dilation > most_dilation)
    reject("the dilation of lesions is {}; it must be from 0 to {}", rules.dilation, most_dilation);
  if (!std::isfinite(rules.least_volume) || rules.least_volume < 0)
    reject("the least volume of a lesion is {}; it must be finite and not negative", rules.least_volume);
  if (!std::isfinite(rules.penalty) || rules.penalty < 0)
    reject("the penalty for a lesion is {}; it must be finite and not negative", rules.penalty);
}

}  // namespace

void require_instance_options(const CompareOptions& options, const Shape& shape, bool is_binary) {
  if (options.instances == Instances::none) return;
  if (options.instances == Instances::brats) require_lesion_rules(options.lesions);
  if (options.instances != Instances::labels) return require_connectable(shape);
  if (is_binary)
    reject(
        "each label was to be an instance, but a threshold or a bool or packed operand leaves only one; take "
        "components as instances");
  if (options.labels && *options.labels != std::vector<std::int64_t>{1})
    reject(
        "labels were named, but each label is an instance of the one class 1; name a region to score some of "
        "them");
}

InstanceScores no_instances(const CompareOptions& options) { return scores_of({}, {}, options); }

void score_instances(Engine& engine, const ConfusionMatrix& matrix, std::span<Score> scores,
                     const Spacing& spacing, const CompareOptions& options,
                     const std::function<bool(double)>& on_progress) {
  const std::vector<ScoreGroup> groups = groups_of(scores);
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const auto advance = [&](double done) {
      return on_progress((static_cast<double>(index) + done) / static_cast<double>(groups.size()));
    };
    const GroupScorer scorer(groups[index], spacing, options, advance);
    if (options.instances == Instances::labels) {
      scorer.score_labels(engine, matrix);
    } else {
      scorer.score_components(engine.site());
    }
    if (!advance(1)) fail(ErrorKind::cancelled, "the comparison was cancelled");
  }
}

}  // namespace faltung::masks
