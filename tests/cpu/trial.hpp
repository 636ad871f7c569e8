#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "ops/convolve/solver.hpp"

namespace faltung::test {

using namespace convolution;

/// How a trial's input and output lie in memory.
enum class Storage { dense, padded, interleaved, reversed, unaligned };

/// A problem in the solvers' own form, with dense values in (batch, z, y, x) order.
struct Trial {
  /// Mode `same`, with random samples and taps.
  Trial(const Triple& input, const Triple& kernel, std::int64_t batch = 1);

  void use_float64();

  /// Repeats each item for so many kernels: the present one and others made from it.
  void use_stack(std::int64_t kernels, bool is_bank);

  [[nodiscard]] std::vector<double> run(std::string_view method, const Parameters& parameters) const;
  [[nodiscard]] std::vector<double> run(std::string_view method) const;
  [[nodiscard]] std::vector<double> exact() const;

  /// Whether the solver's best and worst recipes give the non-finite outputs exactly, keep the three rules of
  /// accuracy, and give each output within t |k|_1 times `level` or the largest sample in its window. Here t
  /// is that of the L2 bound.
  [[nodiscard]] testing::AssertionResult passes(std::string_view method) const;

  Problem problem;
  Storage storage = Storage::dense;
  double level = 1;  ///< Of the ordinary samples.
  std::vector<double> samples;
  std::vector<double> taps;
};

}  // namespace faltung::test
