// The rule depends on what the reference holds. Most references are plain masks, so the count goes ahead as
// if this one were, and checks that as it reads. Only a reference that fails the check is read again.

#include "ops/masks/reference_rule.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/masks/confusion.hpp"
#include "runtime/registry.hpp"

namespace faltung::masks {
namespace {

using Labels = std::vector<std::int64_t>;

std::unique_ptr<Engine> engine_over_reference(const Site& site) {
  const Pair& pair = site.pair;
  return make_engine(
      {{pair.reference, pair.reference, pair.shape, false, pair.ignore}, site.device, site.stream});
}

/// Other than 0 and the ignored one. Nothing if the reference holds fractions.
std::optional<Labels> labels_in_reference(const Site& site) {
  try {
    Labels labels = matrix_of(engine_over_reference(site)->confuse()).labels;
    std::erase(labels, 0);
    return labels;
  } catch (const FaultyOperand&) {
    return std::nullopt;
  }
}

class Counter {
 public:
  Counter(const Site& site, std::int64_t items) : site_(site), items_(items) {}

  [[nodiscard]] CountedMasks as_mask() const { return counted({site_.pair}); }

  [[nodiscard]] CountedMasks from(double threshold, ReferenceRule rule) const {
    CountedMasks masks{site_.pair, rule};
    masks.pair.reference.threshold = threshold;
    masks.pair.reference.spares_background = rule == ReferenceRule::threshold && threshold <= 0;
    return counted(std::move(masks));
  }

  /// Nothing if the reference holds more than a plain mask does.
  [[nodiscard]] std::optional<CountedMasks> if_plain(bool is_zero_or_one) const {
    try {
      CountedMasks masks{site_.pair};
      masks.pair.reference.is_zero_or_one = is_zero_or_one;
      masks = counted(std::move(masks));
      masks.pair.reference.is_zero_or_one = false;
      return masks;
    } catch (const FaultyOperand& fault) {
      if (!fault.is_reference) throw;
      return std::nullopt;
    }
  }

  [[nodiscard]] CountedMasks as_union(Labels labels) const {
    std::ranges::sort(labels);
    CountedMasks masks{site_.pair, ReferenceRule::union_of_labels};
    masks.union_of_labels = allocate_on(site_.device, element_count(site_.pair.shape));
    engine_over_reference(site_)->unite(labels, masks.union_of_labels.address);
    masks.pair.reference = {masks.union_of_labels.address, ElementType::uint8};
    if (site_.pair.ignore) masks.pair.ignore = ignored_in_union;
    return counted(std::move(masks));
  }

 private:
  [[nodiscard]] CountedMasks counted(CountedMasks masks) const {
    masks.counts = make_engine({masks.pair, site_.device, site_.stream})->count(items_);
    return masks;
  }

  const Site& site_;
  std::int64_t items_;
};

bool is_all_true(std::span<const Counts> counts) {
  return std::ranges::all_of(counts, [](const Counts& item) { return item.fp + item.tn == 0; });
}

/// A threshold for logits or bytes does not suit fractions from 0 to 1, and then makes them all alike.
CountedMasks count_fractions(const Counter& counter, double threshold) {
  CountedMasks masks = counter.from(threshold, ReferenceRule::threshold);
  const bool is_empty =
      std::ranges::all_of(masks.counts, [](const Counts& item) { return item.tp + item.fn == 0; });
  if (threshold > 1 ? is_empty : threshold <= 0 && is_all_true(masks.counts)) {
    reject(
        "the reference holds fractions, of which {0} reach the threshold {1}, so it could be {2} or on "
        "another scale than the prediction; give reference_threshold {1} or its own, such as 0.5",
        is_empty ? "none" : "all", threshold, is_empty ? "empty" : "all true");
  }
  return masks;
}

/// Label 1 also names the one score of two masks, so it suits fractions and a mask of 0 and 255 as well.
CountedMasks count_named(const Site& site, const Counter& counter, const Labels& named) {
  const bool is_one = named == Labels{1};
  if (auto masks = is_one ? counter.if_plain(true) : std::nullopt) return std::move(*masks);
  const std::optional<Labels> found = labels_in_reference(site);
  const std::optional<double> threshold = site.pair.prediction.threshold;
  if (!found && is_one && threshold) return count_fractions(counter, *threshold);
  if (!found)
    reject("labels were named, but the reference holds NaN or fractions; give reference_threshold instead");
  return is_one && found->size() == 1 && is_white(found->front()) ? counter.as_mask()
                                                                  : counter.as_union(named);
}

}  // namespace

bool holds_only_truth(const MaskView& mask) {
  return mask.is_packed() || mask.data().type() == ElementType::boolean;
}

bool can_be_negative(ElementType type) {
  using enum ElementType;
  return type != boolean && type != uint8 && type != uint16 && type != uint32 && type != uint64;
}

void require_cut(const Cut& cut, const MaskView& reference) {
  if (cut.threshold && !std::isfinite(*cut.threshold))
    reject("the reference's threshold is {}; it must be finite", *cut.threshold);
  if (cut.labels.value_or(Labels{1}) == Labels{1}) return;
  if (holds_only_truth(reference))
    reject("labels were named, but a bool or packed reference has only the label 1");
  if (cut.threshold) reject("both labels and reference_threshold would cut the reference; give one of them");
}

CountedMasks count_by_rule(const Site& site, const Cut& cut, std::int64_t items) {
  const Counter counter(site, items);
  if (site.pair.reference.type == ElementType::boolean) return counter.as_mask();
  if (cut.threshold) return counter.from(*cut.threshold, ReferenceRule::reference_threshold);
  if (cut.labels) return count_named(site, counter, *cut.labels);
  const std::optional<double> threshold = site.pair.prediction.threshold;
  // Two arrays of labels, with nothing to cut either, are the masks of all their labels.
  const bool is_beside_mask =
      threshold || cut.has_channels || site.pair.prediction.type == ElementType::boolean;
  const bool has_sign = is_beside_mask && can_be_negative(site.pair.reference.type);
  const bool may_cut_labels = threshold > 1;
  if (!threshold && !has_sign) return counter.as_mask();
  if (auto masks = counter.if_plain(may_cut_labels || has_sign)) return std::move(*masks);

  const std::optional<Labels> found = labels_in_reference(site);
  // Without a threshold, the count refuses fractions.
  if (!found) return threshold ? count_fractions(counter, *threshold) : counter.as_mask();
  // A negative value may be a label, the background, or a mark for voxels to leave out.
  if (has_sign && !found->empty() && found->front() < 0) {
    reject(
        "the reference holds {0}, so all but 0 could be true or only the positive values; name its labels, "
        "ignore {0}, or give reference_threshold 1",
        found->front());
  }
  if (found->size() <= 1 || !may_cut_labels) return counter.as_mask();
  reject(
      "the reference holds several values besides 0, from {0} to {1}, and the threshold {2} could keep them "
      "all or only those from {2} up; give reference_threshold 1 or {2}, or name its labels",
      found->front(), found->back(), *threshold);
}

}  // namespace faltung::masks
