#pragma once

// Pairs the instances of two volumes, from their confusion matrix alone.

#include <functional>
#include <span>
#include <vector>

#include "ops/masks/instances/component_set.hpp"

namespace faltung::masks {

/// An instance of the reference, and what was found of it.
struct Match {
  std::vector<std::int64_t> predicted;  ///< Ascending.
  std::int64_t actual = 0;
  Counts counts;  ///< Without `tn`.
};

/// Of the instances of one kind.
struct Matching {
  std::vector<Match> matches;
  std::int64_t false_finds = 0;
  std::int64_t misses = 0;
};

/// Two volumes in which each value is an instance, unless its kind is 0.
struct InstancePair {
  const ConfusionMatrix& overlaps;
  std::function<std::uint32_t(std::int64_t)> predicted_kind;
  std::function<std::uint32_t(std::int64_t)> actual_kind;
  std::size_t kinds = 0;
};

/// For each kind from 1. Two instances match if their IoU is over a half, so none has two partners.
[[nodiscard]] std::vector<Matching> match_by_overlap(const InstancePair& pair);

/// For each kind from 1. A lesion of the reference takes all the predicted components that it is in contact
/// with, as `own`. A lesion that does not count is left out, and its components are no false finds.
[[nodiscard]] std::vector<Matching> match_lesions(const InstancePair& pair, std::vector<Contact> contacts,
                                                  const std::function<bool(std::int64_t voxels)>& counts);

}  // namespace faltung::masks
