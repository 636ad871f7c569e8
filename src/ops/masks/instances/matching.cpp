#include "ops/masks/instances/matching.hpp"

#include <algorithm>

namespace faltung::masks {
namespace {

/// What is known of one value, in each volume.
struct Instance {
  std::int64_t predicted_voxels = 0;
  std::int64_t actual_voxels = 0;
  bool is_claimed = false;  ///< As one of the prediction.
};

class Census {
 public:
  explicit Census(const ConfusionMatrix& overlaps) : values_(overlaps.labels), instances_(values_.size()) {
    for (const LabelPair& pair : overlaps.pairs) {
      (*this)[pair.prediction].predicted_voxels += pair.count;
      (*this)[pair.reference].actual_voxels += pair.count;
    }
  }

  /// Of a value that occurs.
  Instance& operator[](std::int64_t value) {
    return instances_[std::ranges::lower_bound(values_, value) - values_.begin()];
  }

 private:
  std::span<const std::int64_t> values_;
  std::vector<Instance> instances_;
};

Counts counts_of(std::int64_t both, std::int64_t predicted, std::int64_t actual) {
  return {both, predicted - both, actual - both};
}

std::int64_t overlap_of(const ConfusionMatrix& overlaps, std::int64_t predicted, std::int64_t actual) {
  const auto values_of = [](const LabelPair& pair) { return std::pair(pair.prediction, pair.reference); };
  const auto found = std::ranges::lower_bound(overlaps.pairs, std::pair(predicted, actual), {}, values_of);
  return found != overlaps.pairs.end() && values_of(*found) == std::pair(predicted, actual) ? found->count
                                                                                            : 0;
}

void count_false_finds(const InstancePair& pair, Census& census, std::span<Matching> matchings) {
  for (const std::int64_t value : pair.overlaps.labels) {
    const Instance& instance = census[value];
    if (instance.predicted_voxels == 0 || instance.is_claimed) continue;
    if (const std::uint32_t kind = pair.predicted_kind(value); kind != 0) ++matchings[kind - 1].false_finds;
  }
}

}  // namespace

std::vector<Matching> match_by_overlap(const InstancePair& pair) {
  std::vector<Matching> matchings(pair.kinds);
  Census census(pair.overlaps);
  for (const auto& [predicted, actual, both] : pair.overlaps.pairs) {
    const std::uint32_t kind = pair.actual_kind(actual);
    if (kind == 0 || kind != pair.predicted_kind(predicted)) continue;
    const Counts counts = counts_of(both, census[predicted].predicted_voxels, census[actual].actual_voxels);
    if (counts.tp <= counts.fp + counts.fn) continue;
    matchings[kind - 1].matches.push_back({{predicted}, actual, counts});
    census[predicted].is_claimed = true;
  }
  for (const std::int64_t value : pair.overlaps.labels) {
    if (census[value].actual_voxels == 0) continue;
    if (const std::uint32_t kind = pair.actual_kind(value); kind != 0) ++matchings[kind - 1].misses;
  }
  for (Matching& matching : matchings) matching.misses -= std::ssize(matching.matches);
  count_false_finds(pair, census, matchings);
  return matchings;
}

std::vector<Matching> match_lesions(const InstancePair& pair, std::vector<Contact> contacts,
                                    const std::function<bool(std::int64_t voxels)>& counts) {
  std::vector<Matching> matchings(pair.kinds);
  Census census(pair.overlaps);
  std::ranges::sort(contacts);
  for (const std::int64_t lesion : pair.overlaps.labels) {
    const std::int64_t voxels = census[lesion].actual_voxels;
    if (lesion == 0 || voxels == 0) continue;
    std::vector<std::int64_t> components;
    std::int64_t both = 0;
    std::int64_t predicted = 0;
    for (const Contact& contact : std::ranges::equal_range(contacts, lesion, {}, &Contact::own)) {
      components.push_back(contact.other);
      both += overlap_of(pair.overlaps, contact.other, lesion);
      predicted += census[contact.other].predicted_voxels;
      census[contact.other].is_claimed = true;
    }
    if (!counts(voxels)) continue;
    Matching& matching = matchings[pair.actual_kind(lesion) - 1];
    if (components.empty()) {
      ++matching.misses;
    } else {
      matching.matches.push_back({std::move(components), lesion, counts_of(both, predicted, voxels)});
    }
  }
  count_false_finds(pair, census, matchings);
  return matchings;
}

}  // namespace faltung::masks
