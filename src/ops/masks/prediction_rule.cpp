#include "ops/masks/prediction_rule.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "ops/masks/confusion.hpp"

namespace faltung::masks {

using Labels = std::vector<std::int64_t>;

bool are_masks(std::span<const ConfusionMatrix> matrices, const CompareOptions& options) {
  if (options.instances == Instances::labels || !options.regions.empty() ||
      options.labels.value_or(Labels{1}) != Labels{1})
    return false;
  std::int64_t predicted = 0;
  std::int64_t actual = 0;
  const auto is_alone = [&](std::int64_t label, std::int64_t& only) {
    if (label == 0) return true;
    if (only == 0) only = label;
    return label == only && (label == 1 || is_white(label));
  };
  for (const ConfusionMatrix& matrix : matrices) {
    for (const LabelPair& pair : matrix.pairs) {
      if (!is_alone(pair.prediction, predicted) || !is_alone(pair.reference, actual)) return false;
    }
  }
  if (predicted == options.ignore && (is_white(predicted) || predicted * actual != 0)) {
    reject(
        "the prediction holds only 0 and {0}, which is also the label to ignore, so it could be a mask or "
        "empty with gaps; give a threshold of 1 for a mask, or name the labels {1} and {0}",
        predicted, std::max<std::int64_t>(actual, 1));
  }
  if (predicted == 0 || actual == 0) return options.labels && is_white(predicted + actual);
  return predicted != actual;
}

CountedMasks count_as_masks(const Site& site, const Cut& cut, std::int64_t items) {
  Pair pair = site.pair;
  // Channels, or a reference with its own threshold, rule out a prediction of several labels.
  const bool has_one_label = cut.has_channels || cut.threshold;
  const bool has_sign = can_be_negative(pair.prediction.type);
  if (pair.prediction.threshold || pair.prediction.type == ElementType::boolean ||
      !(has_one_label || (has_sign && pair.reference.type == ElementType::boolean)))
    return count_by_rule(site, cut, items);
  // The CPU checks a prediction of 0 and 1 as it counts. All else takes another pass.
  if (site.device.memory == Memory::host) {
    try {
      pair.prediction.is_zero_or_one = true;
      CountedMasks counted = count_by_rule({pair, site.device, site.stream}, cut, items);
      counted.pair.prediction.is_zero_or_one = false;
      return counted;
    } catch (const FaultyOperand& fault) {
      if (fault.is_reference) throw;
    }
  }
  CountedMasks counted = count_by_rule(site, cut, items);
  pair = {site.pair.prediction, site.pair.prediction, pair.shape, false, pair.ignore};
  Labels found = matrix_of(make_engine({pair, site.device, site.stream})->confuse()).labels;
  std::erase(found, 0);
  if ((has_one_label && found.size() > 1) || (has_sign && !found.empty() && found.front() < 0)) {
    reject(
        "the prediction holds values from {} to {}, so all but 0 could be true or only the higher ones; give "
        "a threshold, which is 1 for all that are positive",
        found.front(), std::max<std::int64_t>(found.back(), 0));
  }
  return counted;
}

}  // namespace faltung::masks
