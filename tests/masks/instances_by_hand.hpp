#pragma once

// The instance scores, stated one instance at a time on whole masks.

#include <cmath>
#include <limits>
#include <set>

#include "flood_fill.hpp"

namespace faltung::test {

struct Scene {
  Shape shape;
  Labels prediction;
  Labels reference;
};

class InstancesByHand {
 public:
  /// For the union of `labels`.
  InstancesByHand(const Scene& scene, const Labels& labels, const CompareOptions& options)
      : scene_(scene), options_(options), lattice_(scene.shape) {
    const auto members = [&](const Labels& values) {
      Labels kept(values.size());
      for (std::size_t index = 0; index < values.size(); ++index) {
        if (std::ranges::count(labels, values[index]) > 0 && scene.reference[index] != options.ignore)
          kept[index] = options.instances == Instances::labels ? values[index] : 1;
      }
      return kept;
    };
    const Labels predicted = members(scene.prediction);
    const Labels actual = members(scene.reference);
    if (options.instances == Instances::labels) {
      match_by_overlap(predicted, actual);
    } else if (options.instances == Instances::components) {
      match_by_overlap(lattice_.flood_fill(predicted), lattice_.flood_fill(actual));
    } else {
      match_lesions(lattice_.flood_fill(predicted), actual);
    }
  }

  [[nodiscard]] InstanceScores scores() const {
    const auto tp = static_cast<double>(found_.tp);
    const auto wrong = static_cast<double>(found_.fp + found_.fn);
    InstanceScores scores{found_.tp,
                          found_.fp,
                          found_.fn,
                          tp / (tp + wrong / 2),
                          ious_ / (tp + wrong / 2),
                          dices_ / (tp + wrong),
                          {}};
    double hd95 = tp == 0 && wrong > 0 ? std::numeric_limits<double>::infinity() : distances_ / tp;
    if (options_.instances == Instances::brats) {
      hd95 = tp + wrong == 0 ? 0 : (distances_ + wrong * options_.lesions.penalty) / (tp + wrong);
      if (tp + wrong == 0) scores.instance_dice = 1;
    }
    if (options_.distances) scores.instance_hd95 = hd95;
    return scores;
  }

 private:
  using Set = std::set<std::int64_t>;

  static Set values_in(const Labels& values, const Labels& where) {
    Set found;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (values[index] != 0 && where[index] != 0) found.insert(values[index]);
    }
    return found;
  }

  static Labels mask_of(Labels values, const Set& wanted) {
    for (std::int64_t& value : values) value = wanted.contains(value) ? 1 : 0;
    return values;
  }

  static Counts counts_of(const Labels& predicted, const Labels& actual) {
    return count_by_hand(
        0, std::ssize(actual), [&](auto index) { return predicted[index] != 0; },
        [&](auto index) { return actual[index] != 0; }, [](auto) { return true; });
  }

  /// The distance is that of the two masks alone, which has tests of its own.
  void add_match(const Labels& predicted, Labels actual) {
    const Counts counts = counts_of(predicted, actual);
    ++found_.tp;
    ious_ += counts.iou();
    dices_ += counts.dice();
    if (!options_.distances) return;
    for (std::size_t index = 0; index < actual.size(); ++index) {
      if (scene_.reference[index] == options_.ignore) actual[index] = 2;
    }
    const CompareOptions alone{
        .labels = Labels{1},
        .ignore = 2,
        .spacing = options_.spacing,
        .distances = true,
        .device = "cpu",
        .convention = options_.instances == Instances::brats ? Convention::deepmind : options_.convention};
    const Score score =
        compare(ConstView(predicted.data(), scene_.shape), ConstView(actual.data(), scene_.shape), alone)
            .front();
    distances_ += score.distances.value_or(SurfaceDistances{}).hd95;
  }

  void match_by_overlap(const Labels& predicted, const Labels& actual) {
    const Set instances = values_in(actual, actual);
    for (const std::int64_t instance : instances) {
      const Labels own = mask_of(actual, {instance});
      for (const std::int64_t candidate : values_in(predicted, own)) {
        const Labels other = mask_of(predicted, {candidate});
        if (counts_of(other, own).iou() > 0.5) add_match(other, own);
      }
    }
    found_.fp = std::ssize(values_in(predicted, predicted)) - found_.tp;
    found_.fn = std::ssize(instances) - found_.tp;
  }

  void match_lesions(const Labels& components, const Labels& mask) {
    Labels lesions = lattice_.flood_fill(lattice_.dilated(mask, options_.lesions.dilation));
    for (std::size_t index = 0; index < mask.size(); ++index) lesions[index] *= mask[index];
    Set unclaimed = values_in(components, components);
    for (const std::int64_t lesion : values_in(lesions, lesions)) {
      const Labels own = mask_of(lesions, {lesion});
      const Set near = values_in(components, lattice_.dilated(own, options_.lesions.dilation));
      for (const std::int64_t component : near) unclaimed.erase(component);
      auto volume = static_cast<double>(std::ranges::count(own, 1));
      for (const double step : options_.spacing) volume *= step;
      if (volume <= options_.lesions.least_volume) continue;
      if (near.empty()) {
        ++found_.fn;
      } else {
        add_match(mask_of(components, near), own);
      }
    }
    found_.fp = std::ssize(unclaimed);
  }

  const Scene& scene_;
  const CompareOptions& options_;
  Lattice lattice_;
  Counts found_;
  double ious_ = 0;
  double dices_ = 0;
  double distances_ = 0;
};

}  // namespace faltung::test
