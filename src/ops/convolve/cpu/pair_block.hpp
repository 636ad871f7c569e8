#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/cpu/scratch.hpp"
#include "transform/float/cpu/block_transform.hpp"

namespace faltung::convolution::cpu {

/// The memory of two real blocks, which are the real part (0) and the imaginary part (1) of one transform. An
/// index counts the elements of a part in C order, and a leaf holds a run of them.
template <class T>
class PairBlock {
 public:
  explicit PairBlock(const floating::BlockLayout& layout) : layout_(&layout), memory_(layout.elements()) {}

  [[nodiscard]] const floating::BlockLayout& layout() const { return *layout_; }
  [[nodiscard]] T* data() const { return memory_.data(); }
  [[nodiscard]] std::int64_t bytes() const { return memory_.bytes(); }

  [[nodiscard]] T* leaf(std::int64_t leaf, int part) const {
    return data() + leaf * layout_->leaf_pitch + part * layout_->imaginary;
  }

  [[nodiscard]] T& at(std::int64_t index, int part) const {
    return leaf(index / layout_->leaf_size, part)[index % layout_->leaf_size];
  }

  void copy_from(const PairBlock& other) const { std::copy_n(other.data(), layout_->elements(), data()); }

  /// Calls `work(elements, offset, count)` for each dense run of the `count` elements from `first` on.
  template <class Work>
  void for_each_run(std::int64_t first, std::int64_t count, int part, const Work& work) const {
    for (std::int64_t offset = 0, run = 0; offset < count; offset += run) {
      run = std::min(count - offset, layout_->leaf_size - (first + offset) % layout_->leaf_size);
      work(&at(first + offset, part), offset, run);
    }
  }

  /// Calls `work(leaf, part)` for all.
  template <class Work>
  void for_each_leaf(const Work& work) const {
    for (std::int64_t leaf = 0; leaf < layout_->leaves; ++leaf) {
      floating::poll_at(leaf);
      for (const int part : {0, 1}) work(leaf, part);
    }
  }

 private:
  const floating::BlockLayout* layout_;
  Scratch<T> memory_;
};

}  // namespace faltung::convolution::cpu
