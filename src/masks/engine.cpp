#include "masks/engine.hpp"

#include <algorithm>
#include <cmath>

#include "convert/cpu/element.hpp"
#include "core/fail.hpp"

namespace faltung::masks {

Point volume_shape(const Shape& shape) {
  Point extents{1, 1, 1};
  std::ranges::copy(shape, extents.end() - shape.size());
  return extents;
}

Counts counts_from(std::int64_t both, std::int64_t predicted, std::int64_t actual, std::int64_t total) {
  return {both, predicted - both, actual - both, total - predicted - actual + both};
}

bool is_thresholded(const Operand& operand, const Pair& pair) {
  return pair.threshold && operand.type != ElementType::boolean;
}

bool spares_background(const Pair& pair) { return pair.threshold && *pair.threshold <= 0; }

double threshold_in(ElementType type, double threshold) {
  // A positive threshold must not round to zero, which every probability reaches.
  const auto at_least = [&](double least) { return threshold > 0 ? std::max(threshold, least) : threshold; };
  if (type == ElementType::float16) return cpu::from_half(cpu::to_half(at_least(0x1p-24)));
  return type == ElementType::float32 ? static_cast<float>(at_least(0x1p-149)) : threshold;
}

std::int64_t least_integer(const Pair& pair) {
  return cpu::converted<std::int64_t>(std::ceil(pair.threshold.value_or(0)));
}

void require_no_faults(const Pair& pair, bool in_prediction, bool in_reference) {
  if (!in_prediction && !in_reference) return;
  const char* const role = in_prediction ? "prediction" : "reference";
  if (pair.threshold) reject("the {} holds NaN; replace it with a number", role);
  reject(
      "the {} holds NaN or values that are not whole numbers; give labels, or a threshold for probabilities",
      role);
}

void require_few_enough_pairs(std::int64_t count) {
  if (count > most_label_pairs)
    reject("over {} different pairs of labels occur, which is the limit; are both operands label volumes?",
           most_label_pairs);
}

}  // namespace faltung::masks
