#pragma once

#include "ops/convolve/cpu/band_steps.hpp"
#include "ops/convolve/cpu/pair_block.hpp"
#include "ops/convolve/noise_floor.hpp"
#include "transform/float/cpu/block_transform.hpp"

namespace faltung::convolution::cpu {

/// The error of each sum is at most the kernel's 1-norm times `floor + per_peak m`, where m is the peak of
/// its window.
struct ErrorBound {
  double floor = 0;
  double per_peak = 0;
};

/// Turns element i of a block into the sum of taps[j] * block[i + j], cyclically, by transforms of type `T`.
/// Huge or tiny taps are scaled, which leaves raw sums that need a gain. One object serves many threads.
template <class T>
class BlockFilter {
 public:
  /// It refers to `transform`, and overwrites `spectrum`, which has the size of a block. The taps of a
  /// complex kernel are its real parts and then its imaginary parts.
  BlockFilter(const Problem& problem, Taps taps, const floating::BlockTransform<T>& transform,
              Scratch<T> spectrum);

  [[nodiscard]] const floating::BlockLayout& layout() const { return transform_.layout(); }
  [[nodiscard]] const NoiseFloor& noise() const { return noise_; }
  [[nodiscard]] std::int64_t bytes() const { return spectrum_.bytes(); }

  /// The noise floor of a pair whose peak is 1.
  [[nodiscard]] double floor_of(double squares) const { return noise_.of({1, squares, points_}); }
  /// The 1-norm of the taps as they are in raw sums.
  [[nodiscard]] double raw_norm() const { return raw_norm_; }
  /// What the raw sums need if the samples were divided by `divisor`.
  [[nodiscard]] Gain gain(double divisor) const;

  /// Calls `fill(leaf, part)` just before a leaf's first pass, and `drain(leaf, part)` just after its last.
  template <class Fill, class Drain>
  void convolve(const PairBlock<T>& block, const Fill& fill, const Drain& drain) const {
    Leaves<Fill, Drain> leaves(fill, drain);
    transform_.convolve(block.data(), spectrum_.data(), leaves);
  }

  /// For samples that are `transformed` already, and stay so.
  template <class Drain>
  void convolve_from(const PairBlock<T>& transformed, const PairBlock<T>& block, const Drain& drain) const {
    const auto fill = [](std::int64_t /*leaf*/, int /*part*/) {};
    Leaves<decltype(fill), Drain> leaves(fill, drain);
    transform_.convolve_from(transformed.data(), block.data(), spectrum_.data(), leaves);
  }

 private:
  template <class Fill, class Drain>
  class Leaves final : public floating::LeafStream {
   public:
    Leaves(const Fill& fill, const Drain& drain) : fill_(fill), drain_(drain) {}

    void fill(std::int64_t leaf) override {
      for (const int part : {0, 1}) fill_(leaf, part);
    }
    void drain(std::int64_t leaf) override {
      for (const int part : {0, 1}) drain_(leaf, part);
    }

   private:
    const Fill& fill_;
    const Drain& drain_;
  };

  const floating::BlockTransform<T>& transform_;
  NoiseFloor noise_;
  int tap_exponent_;
  double raw_norm_;
  double points_;  ///< Of one transform. Columns that stay apart may each have all of a block's squares.
  Scratch<T> spectrum_;
};

}  // namespace faltung::convolution::cpu
