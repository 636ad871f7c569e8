#include "masks/confusion.hpp"

#include <algorithm>
#include <numeric>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "masks/request.hpp"

namespace faltung {

ConfusionMatrix masks::matrix_of(std::vector<LabelPair> pairs) {
  const auto labels_of = [](const LabelPair& pair) { return std::pair(pair.prediction, pair.reference); };
  if (!std::ranges::is_sorted(pairs, {}, labels_of)) std::ranges::sort(pairs, {}, labels_of);
  for (std::size_t index = 1; index < pairs.size(); ++index) {
    if (labels_of(pairs[index - 1]) == labels_of(pairs[index]))
      pairs[index].count += std::exchange(pairs[index - 1].count, 0);
  }
  std::erase_if(pairs, [](const LabelPair& pair) { return pair.count == 0; });
  ConfusionMatrix matrix{{}, std::move(pairs)};
  std::vector<std::int64_t>& labels = matrix.labels;
  require_few_enough_pairs(std::ssize(matrix.pairs));

  // Few labels make many pairs, so recent ones are left out before the sort.
  std::array<std::int64_t, 256> recent{};
  std::iota(recent.begin(), recent.end(), 1);  // None is a label of its own slot.
  const auto note = [&](std::int64_t label) {
    if (recent[label & 255] == label) return;
    recent[label & 255] = label;
    labels.push_back(label);
  };
  for (const LabelPair& pair : matrix.pairs) {
    note(pair.prediction);
    note(pair.reference);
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
