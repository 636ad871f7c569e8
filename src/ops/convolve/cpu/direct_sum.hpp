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

template <class T>
struct DirectTaps {
  const T* values = nullptr;
  bool are_woven = false;  ///< As a `Stencil` takes them for channels with their own kernels.
};

/// Sums boxes of outputs directly, under any kernel of one shape. `T` is the problem's sum type.
template <class T>
class DirectSum {
 public:
  explicit DirectSum(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::int64_t lanes() const { return code_.lanes; }
  [[nodiscard]] const Triple& tile() const { return tile_; }

  /// What one thread needs.
  [[nodiscard]] Scratch<T> make_scratch() const { return Scratch<T>(sample_count_ + sum_count_); }

  /// Writes the outputs in a box that is no larger than `tile()`. If the problem interpolates, it gives up at
  /// the first NaN and returns false. `is_loaded` says that the last call with this scratch read the same
  /// samples.
  bool sum(const Item& item, DirectTaps<T> taps, const Box& box, const Scratch<T>& scratch,
           bool is_loaded = false) const;

 private:
  [[nodiscard]] Box interior_of(const Item& item, const Box& box) const;
  [[nodiscard]] std::int64_t pitch_for(std::int64_t width, std::int64_t channels) const;
  bool sum_copied(const Item& item, DirectTaps<T> taps, const Box& box, T* scratch, bool is_loaded) const;
  bool sum_samples(const Grid& samples, const Item& item, DirectTaps<T> taps, const Box& box,
                   T* scratch) const;

  Problem problem_;
  std::vector<Box> pieces_;
  StencilCode<T> code_;
  BoxReader reader_;
  BoxWriter writer_;
  Triple tile_;
  std::int64_t sample_count_ = 0;
  std::int64_t sum_count_ = 0;
};

}  // namespace faltung::convolution::cpu
