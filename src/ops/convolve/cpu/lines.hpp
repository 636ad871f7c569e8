#pragma once

#include <array>
#include <vector>

#include "ops/convolve/factors.hpp"

namespace faltung::convolution::cpu {

/// The taps of a separable kernel along one axis, in the sum type.
template <class T>
struct Line {
  std::vector<T> taps;
  T fill = 0;           ///< The fill value as the passes before this one leave it.
  bool is_box = false;  ///< Its taps are equal, and so many that sharing partial sums pays.
};

/// One kernel for passes along z, y and x, in that order. Only the last can outgrow the samples.
template <class T>
struct Lines {
  Lines() = default;
  Lines(const Problem& problem, Factors factors);

  std::array<Line<T>, 3> along;
  bool has_small_sums = false;  ///< The input's type keeps them under `largest_rounded_sum`.
};

/// Whether so many equal taps are summed as a box.
[[nodiscard]] bool suits_box(std::int64_t taps);

}  // namespace faltung::convolution::cpu
