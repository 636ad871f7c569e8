#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/stencil.hpp"
#include "ops/convolve/solver.hpp"
#include "runtime/cpu/scratch.hpp"

namespace faltung::convolution::cpu {

/// A running sum of more terms than this can miss the error bound on a flat image.
constexpr std::int64_t longest_sum = 256;

/// What a direct sum loses to rounding, over the sum of its products' magnitudes.
template <class T>
constexpr double direct_error = 16 * double{std::numeric_limits<T>::epsilon()};

/// Whether dense rows of the input are summed where they lie, away from its borders.
[[nodiscard]] bool reads_in_place(const Problem& problem);

/// The outputs that the direct method sums at a time, chosen so that their samples stay in cache.
[[nodiscard]] Triple direct_tile(const Problem& problem);

/// Sums boxes of outputs directly. `T` is the problem's sum type.
template <class T>
class DirectSum {
 public:
  DirectSum(const Problem& problem, Taps taps);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Triple& tile() const { return tile_; }

  /// What one thread needs.
  [[nodiscard]] Scratch<T> make_scratch() const { return Scratch<T>(sample_count_ + sum_count_); }

  /// Writes the outputs in a box that is no larger than `tile()`. If the problem interpolates, it gives up at
  /// the first NaN and returns false.
  bool sum(const Item& item, const Box& box, const Scratch<T>& scratch) const;

 private:
  [[nodiscard]] Box interior_of(const Item& item, const Box& box) const;
  [[nodiscard]] std::int64_t pitch_for(std::int64_t width, std::int64_t channels) const;
  bool sum_copied(const Item& item, const Box& box, T* scratch) const;
  bool sum_samples(const Grid& samples, const Item& item, const Box& box, T* scratch) const;

  Problem problem_;
  std::vector<T> taps_;
  std::vector<Box> pieces_;
  StencilCode<T> code_;
  BoxReader reader_;
  BoxWriter writer_;
  Triple tile_;
  std::int64_t sample_count_ = 0;
  std::int64_t sum_count_ = 0;
};

}  // namespace faltung::convolution::cpu
