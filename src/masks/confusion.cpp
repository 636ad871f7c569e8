#include "masks/confusion.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "masks/request.hpp"

namespace faltung {

ConfusionMatrix masks::matrix_of(std::vector<LabelPair> pairs) {
  const auto labels_of = [](const LabelPair& pair) { return std::pair(pair.prediction, pair.reference); };
  std::ranges::sort(pairs, {}, labels_of);
  ConfusionMatrix matrix;
  std::vector<std::int64_t>& labels = matrix.labels;
  for (const LabelPair& pair : pairs) {
    if (pair.count == 0) continue;
    if (!matrix.pairs.empty() && labels_of(matrix.pairs.back()) == labels_of(pair)) {
      matrix.pairs.back().count += pair.count;
    } else {
      matrix.pairs.push_back(pair);
    }
  }
  require_few_enough_pairs(std::ssize(matrix.pairs));

  // Few labels make many pairs, so recent ones are left out before the sort.
  std::array<std::optional<std::int64_t>, 256> recent;
  for (const LabelPair& pair : matrix.pairs) {
    for (const std::int64_t label : {pair.prediction, pair.reference}) {
      if (std::exchange(recent.at(static_cast<std::uint8_t>(label)), label) != label) labels.push_back(label);
    }
  }
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return matrix;
}

bool masks::are_unsigned(const ConfusionMatrix& matrix, ElementType prediction, ElementType reference) {
  if (prediction != ElementType::uint64 && reference != ElementType::uint64) return false;
  if (is_unsigned_integer(prediction) && is_unsigned_integer(reference)) return true;
  const bool in_prediction =
      std::ranges::any_of(matrix.pairs, [](auto& pair) { return pair.prediction < 0; });
  const bool in_reference = std::ranges::any_of(matrix.pairs, [](auto& pair) { return pair.reference < 0; });
  if (in_prediction && in_reference)
    reject("one operand has negative labels and the other has labels of 2^63 or more; give both one type");
  return prediction == ElementType::uint64 ? in_prediction : in_reference;
}

ConfusionMatrix confusion_matrix(const ConstView& prediction, const ConstView& reference,
                                 const ConfusionOptions& options, Stream stream) {
  std::vector<LabelPair> pairs;
  masks::with_engine({prediction, reference, false, {}, options.ignore, options.device, true}, stream,
                     [&](masks::Engine& engine, std::span<const int>) { pairs = engine.confuse(); });
  ConfusionMatrix matrix = masks::matrix_of(std::move(pairs));
  static_cast<void>(masks::are_unsigned(matrix, prediction.type(), reference.type()));
  return matrix;
}

}  // namespace faltung
