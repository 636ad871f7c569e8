#include "ops/masks/confusion.hpp"

#include <algorithm>
#include <numeric>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "ops/masks/request.hpp"

namespace faltung {

namespace {

/// A stable radix sort. Labels span few digits, so it takes one or two passes.
void sort_by(std::vector<LabelPair>& pairs, std::int64_t LabelPair::*label) {
  constexpr int digit_bits = 11;
  const auto [least, most] = std::ranges::minmax(pairs, {}, label);
  const auto rise = [&, floor = static_cast<std::uint64_t>(least.*label)](const LabelPair& pair) {
    return static_cast<std::uint64_t>(pair.*label) - floor;
  };
  std::vector<LabelPair> sorted(pairs.size());
  for (int shift = 0; shift < 64 && rise(most) >> shift != 0; shift += digit_bits) {
    std::array<std::size_t, 1 << digit_bits> starts{};
    const auto digit_of = [&](const LabelPair& pair) { return (rise(pair) >> shift) % starts.size(); };
    for (const LabelPair& pair : pairs) ++starts[digit_of(pair)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const LabelPair& pair : pairs) sorted[starts[digit_of(pair)]++] = pair;
    pairs.swap(sorted);
  }
}

}  // namespace

ConfusionMatrix masks::matrix_of(std::vector<LabelPair> pairs) {
  const auto labels_of = [](const LabelPair& pair) { return std::pair(pair.prediction, pair.reference); };
  if (!std::ranges::is_sorted(pairs, {}, labels_of)) {
    sort_by(pairs, &LabelPair::reference);
    sort_by(pairs, &LabelPair::prediction);
  }
  for (std::size_t index = 1; index < pairs.size(); ++index) {
    if (labels_of(pairs[index - 1]) == labels_of(pairs[index]))
      pairs[index].count += std::exchange(pairs[index - 1].count, 0);
  }
  std::erase_if(pairs, [](const LabelPair& pair) { return pair.count == 0; });
  ConfusionMatrix matrix{{}, std::move(pairs)};
  std::vector<std::int64_t>& labels = matrix.labels;
  require_few_enough_pairs(std::ssize(matrix.pairs));

  // Few labels make many pairs, so recent ones are left out before the sort.
  std::array<std::int64_t, 4096> recent{};
  std::iota(recent.begin(), recent.end(), 1);  // None is a label of its own slot.
  const auto note = [&](std::int64_t label) {
    if (std::exchange(recent[static_cast<std::size_t>(label) % recent.size()], label) != label)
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
