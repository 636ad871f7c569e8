#pragma once

#include <cstdint>
#include <vector>

#include "runtime/cpu/interruption.hpp"
#include "runtime/cpu/scratch.hpp"
#include "transform/float/cpu/block_layout.hpp"
#include "transform/float/cpu/passes.hpp"

namespace faltung::floating {

/// For loops over leaves: a huge block takes too long to go without a look for an interruption.
inline void poll_at(std::int64_t leaf) {
  if (leaf % 256 == 255) Interruption::poll();
}

/// Where a block's samples come from and its results go. A leaf is asked for just before its first pass and
/// handed over just after its last, while it is in cache.
class LeafStream {
 public:
  virtual ~LeafStream() = default;

  virtual void fill(std::int64_t leaf) = 0;
  virtual void drain(std::int64_t leaf) = 0;
};

/// In-place transforms of complex blocks. Frequencies stay in the order that the passes leave them in, which
/// a product does not mind. Blocks are aligned for vectors, and one object serves many threads.
template <class T>
class BlockTransform {
 public:
  explicit BlockTransform(BlockLayout layout);

  [[nodiscard]] const BlockLayout& layout() const { return layout_; }
  [[nodiscard]] std::int64_t twiddle_bytes() const;

  void forward(T* block) const { descend(0, block, nullptr); }

  /// The cyclic convolution with the block that `forward` turned into `spectrum`, times the number of points
  /// in a transform.
  void convolve(T* block, const T* spectrum, LeafStream& stream) const;

  /// The same for samples that `forward` has turned into `transformed`, which stays. No leaf is filled.
  void convolve_from(const T* transformed, T* block, const T* spectrum, LeafStream& stream) const {
    ascend(0, transformed, block, spectrum, stream);
  }

 private:
  using Butterflies = typename PassCode<T>::Butterflies;

  void descend(std::size_t stage, T* block, const T* spectrum) const;
  void ascend(std::size_t stage, const T* transformed, T* block, const T* spectrum, LeafStream& stream) const;
  void transform_parts(std::size_t stage, T* block, const T* spectrum) const;
  void transform_leaf(T* leaf, const T* spectrum) const;
  void run_outer(Butterflies butterflies, std::size_t stage, T* block, std::int64_t leaf) const;
  void run_inner(Butterflies butterflies, std::size_t stage, T* leaf) const;

  [[nodiscard]] std::int64_t leaves_in_leg(std::size_t stage) const {
    return layout_.stages[stage].leg / layout_.leaf_size;
  }

  BlockLayout layout_;
  PassCode<T> code_;
  std::vector<Scratch<T>> twiddles_;  ///< For each stage.
};

}  // namespace faltung::floating
