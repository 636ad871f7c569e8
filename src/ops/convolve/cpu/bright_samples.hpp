#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/pair_block.hpp"
#include "ops/convolve/solver.hpp"

namespace faltung::convolution::cpu {

/// Samples that are kept out of a pair's transform. Their products are added directly, so they spread no
/// noise, and infinities come out as in a direct sum.
template <class T>
class BrightSamples {
 public:
  BrightSamples(const Triple& kernel, Taps taps, const floating::BlockLayout& layout);

  void clear();
  [[nodiscard]] std::int64_t size() const { return std::ssize(samples_[0]) + std::ssize(samples_[1]); }
  [[nodiscard]] std::int64_t bytes() const;

  /// Notes the samples of a leaf with magnitudes from `least` to `most`.
  void collect(const PairBlock<T>& block, std::int64_t leaf, int part, T least, T most);

  /// Adds their products to a leaf's sums, as far as those lie in `wanted`, which starts where the leaf does.
  void add_to(T* sums, int part, const Box& wanted);

 private:
  struct Sample {
    Triple place;
    T value;
  };

  [[nodiscard]] bool add_products(const Sample& sample, const Box& wanted);

  Triple kernel_;
  Triple leaf_shape_;
  std::vector<T> reversed_taps_;
  std::vector<T> partial_sums_;  ///< Zero between calls.
  std::vector<std::int64_t> found_;
  std::array<std::vector<Sample>, 2> samples_;
};

}  // namespace faltung::convolution::cpu
