#include "ops/masks/engine.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/cpu/element.hpp"

namespace faltung::masks {

std::unique_ptr<Engine> make_engine(const Site& site) {
  return site.device.memory == Memory::host ? cpu::make_engine(site.pair)
                                            : gpu::make_engine(site.pair, site.device, site.stream);
}

std::int64_t items_in(const Shape& shape, int batch_axes) {
  if (batch_axes < 0 || batch_axes > std::ssize(shape))
    reject("batch_axes is {}, but the masks have {} axes", batch_axes, shape.size());
  return element_count(std::span(shape).first(batch_axes));
}

Point volume_shape(const Shape& shape) {
  Point extents{1, 1, 1};
  std::ranges::copy(shape, extents.end() - shape.size());
  return extents;
}

Counts counts_from(std::int64_t both, std::int64_t predicted, std::int64_t actual, std::int64_t total) {
  return {both, predicted - both, actual - both, total - predicted - actual + both};
}

bool is_thresholded(const Operand& operand) {
  return operand.threshold && operand.type != ElementType::boolean;
}

double threshold_in(ElementType type, double threshold) {
  // A positive threshold must not round to zero, which every probability reaches.
  const auto at_least = [&](double least) { return threshold > 0 ? std::max(threshold, least) : threshold; };
  if (type == ElementType::float16) return from_half(to_half(at_least(0x1p-24)));
  return type == ElementType::float32 ? static_cast<float>(at_least(0x1p-149)) : threshold;
}

std::int64_t least_integer(const Operand& operand) {
  return converted<std::int64_t>(std::ceil(operand.threshold.value_or(0)));
}

void require_no_faults(const Pair& pair, bool in_prediction, bool in_reference) {
  if (!in_prediction && !in_reference) return;
  const char* const role = in_prediction ? "prediction" : "reference";
  const std::string message = (in_prediction ? pair.prediction : pair.reference).threshold
                                  ? fmt::format("the {} holds NaN; replace it with a number", role)
                                  : fmt::format(
                                        "the {} holds NaN or values that are not whole numbers; give labels, "
                                        "or a threshold for probabilities",
                                        role);
  throw FaultyOperand(message, !in_prediction);
}

void require_few_enough_pairs(std::int64_t count) {
  if (count > most_label_pairs)
    reject("over {} different pairs of labels occur, which is the limit; are both operands label volumes?",
           most_label_pairs);
}

}  // namespace faltung::masks
