#pragma once

#include <gtest/gtest.h>

#include <random>

#include "faltung/compare.hpp"
#include "faltung/convert.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"

namespace faltung::test {

using Labels = std::vector<std::int64_t>;

/// Runs on each device under test, with the operands in its memory.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  template <class T>
  [[nodiscard]] static Array put(const std::vector<T>& values, ElementType type, Shape shape = {}) {
    if (shape.empty()) shape = {std::ssize(values)};
    return copy_to(convert(ConstView(values.data(), shape), {.dtype = type, .device = "cpu"}), GetParam());
  }

  [[nodiscard]] static Array bytes(const Labels& values, const Shape& shape = {}) {
    return put(values, ElementType::uint8, shape);
  }

  [[nodiscard]] static bool is_cpu() { return GetParam() == "cpu"; }
};

#define FALTUNG_ON_EVERY_DEVICE(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(Every, Suite, testing::ValuesIn(devices_under_test()), \
                           [](const auto& each) { return as_test_name(each.param); })

/// Runs of random length, each of one of `choices`.
inline Labels random_runs(std::int64_t count, const Labels& choices, std::uint32_t longest,
                          std::uint32_t seed) {
  std::mt19937 random(seed);
  Labels values;
  while (std::ssize(values) < count) {
    const std::int64_t label = choices[random() % choices.size()];
    values.insert(values.end(), 1 + random() % longest, label);
  }
  values.resize(count);
  return values;
}

/// Voxel by voxel, for the truths `predicted(i)` and `actual(i)`.
template <class Predicted, class Actual, class IsKept>
Counts count_by_hand(std::int64_t begin, std::int64_t end, Predicted predicted, Actual actual,
                     IsKept is_kept) {
  Counts counts;
  for (std::int64_t index = begin; index < end; ++index) {
    if (is_kept(index))
      ++(predicted(index) ? (actual(index) ? counts.tp : counts.fp)
                          : (actual(index) ? counts.fn : counts.tn));
  }
  return counts;
}

}  // namespace faltung::test
