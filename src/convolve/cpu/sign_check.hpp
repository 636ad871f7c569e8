#pragma once

#include <algorithm>
#include <vector>

#include "convolve/cpu/pair_plan.hpp"

namespace faltung::cpu {

/// Settles single outputs whose sum lies under the noise floor. Where a window's products have both signs, as
/// its first row usually shows, no rule speaks of the sign and the output stays. Otherwise it gets the direct
/// sum.
template <class T>
class SignCheck {
 public:
  explicit SignCheck(const PairPlan<T>& plan) : plan_(plan) {}

  void settle(const Item& item, const Triple& output) {
    const auto [depth, height, width] = plan_.problem.kernel;
    row_.resize(width);
    const double* tap = plan_.taps.data();
    long double positive = 0;
    long double negative = 0;
    for (std::int64_t row = 0; row < depth * height; ++row) {
      plan_.reader.read(item, {moved(output, {row / height, row % height, 0}), {1, 1, width}},
                        dense_grid(row_.data(), 1, width));
      for (const T sample : row_) {
        const double product = *tap++ * sample;
        positive += std::max(product, 0.0);
        negative += std::min(product, 0.0);
        if (positive > 0 && negative < 0) return;
      }
    }
    auto sum = static_cast<T>(positive + negative);
    plan_.writer.write(dense_grid(&sum, 1, 1), {output, {1, 1, 1}}, item);
  }

 private:
  const PairPlan<T>& plan_;
  std::vector<T> row_;
};

}  // namespace faltung::cpu
