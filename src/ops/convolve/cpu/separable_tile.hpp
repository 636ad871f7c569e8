#pragma once

#include <array>
#include <optional>

#include "ops/convolve/cpu/row_pass.hpp"
#include "ops/convolve/cpu/slice_pass.hpp"

namespace faltung::convolution::cpu {

/// The outputs that a separable kernel yields at a time.
[[nodiscard]] Triple separable_tile(const Problem& problem);

/// The most samples that such a tile loads.
[[nodiscard]] Triple separable_samples(const Problem& problem);

/// Takes tiles through all the passes of a separable kernel, with only a few planes and rows between one pass
/// and the next. It serves one thread.
template <class T>
class SeparableTile {
 public:
  explicit SeparableTile(const Problem& problem);

  void sum(const Item& item, const Lines<T>& lines, const Box& box);
  [[nodiscard]] std::int64_t bytes() const;

 private:
  template <class Source>
  void sum_plane(std::int64_t z, const Source& source);
  void sum_input_plane(std::int64_t z);
  void store(const Terms<T>& terms, const Triple& place);

  const Problem& problem_;
  BoxReader reader_;
  BoxWriter writer_;
  Triple samples_;
  std::int64_t row_pitch_;
  std::optional<SlicePass<T>> along_z_;
  SlicePass<T> along_y_;
  RowPass<T> along_x_;
  Scratch<T> sums_;

  // Of the present tile.
  Item item_;
  const Lines<T>* lines_ = nullptr;
  Box box_;
  std::array<Reach, 3> reach_;
  LineSum<T> to_output_ = nullptr;  ///< Set if sums go from the registers to the output.
};

}  // namespace faltung::convolution::cpu
