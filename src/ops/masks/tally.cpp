#include "ops/masks/tally.hpp"

#include <algorithm>

#include "ops/masks/engine.hpp"

namespace faltung::masks {

Tally::Tally(const ConfusionMatrix& matrix) : matrix_(matrix), sums_(matrix.labels.size()) {
  for (const LabelPair& pair : matrix.pairs) {
    total_ += pair.count;
    Sums& predicted = sums_[place_of(pair.prediction)];
    predicted.predicted += pair.count;
    if (pair.prediction == pair.reference) predicted.both += pair.count;
    sums_[place_of(pair.reference)].actual += pair.count;
  }
}

Counts Tally::counts_of(const std::vector<std::int64_t>& labels) const {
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
  return counts_from(sums.both, sums.predicted, sums.actual, total_);
}

std::size_t Tally::place_of(std::int64_t label) const {
  // Labels often follow each other without a gap.
  const std::size_t guess =
      static_cast<std::size_t>(label) - static_cast<std::size_t>(matrix_.labels.front());
  if (guess < matrix_.labels.size() && matrix_.labels[guess] == label) return guess;
  return std::ranges::lower_bound(matrix_.labels, label) - matrix_.labels.begin();
}

}  // namespace faltung::masks
