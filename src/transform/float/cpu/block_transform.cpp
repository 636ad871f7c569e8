// Depth first: a pass splits a block into independent parts, and each part is transformed, multiplied and
// transformed back before the next is touched. So only the first passes leave the nearest caches.

#include "transform/float/cpu/block_transform.hpp"

#include <algorithm>
#include <utility>

#include "transform/float/cpu/roots.hpp"

namespace faltung::floating {
namespace {

/// In the order that `Pass::twiddles` describes.
template <class T>
Scratch<T> twiddles_of(const BlockStage& stage, std::int64_t lanes) {
  const std::int64_t points = stage.leg / stage.stride;
  const std::int64_t width = stage.stride == 1 ? lanes : 1;
  const Roots roots(points * stage.radix);
  Scratch<T> table(points * 2 * (stage.radix - 1));
  T* entry = table.data();
  for (std::int64_t first = 0; first < points; first += width) {
    for (int leg = 1; leg < stage.radix; ++leg, entry += 2 * width) {
      for (std::int64_t lane = 0; lane < width; ++lane) {
        const std::complex<double> root = roots[(first + lane) * leg];
        entry[lane] = static_cast<T>(root.real());
        entry[width + lane] = static_cast<T>(root.imag());
      }
    }
  }
  return table;
}

}  // namespace

template <class T>
BlockTransform<T>::BlockTransform(BlockLayout layout) : layout_(std::move(layout)), code_(pass_code<T>()) {
  for (const BlockStage& stage : layout_.stages) twiddles_.push_back(twiddles_of<T>(stage, code_.lanes));
}

template <class T>
std::int64_t BlockTransform<T>::twiddle_bytes() const {
  std::int64_t bytes = 0;
  for (const Scratch<T>& table : twiddles_) bytes += table.bytes();
  return bytes;
}

template <class T>
void BlockTransform<T>::convolve(T* block, const T* spectrum, LeafStream& stream) const {
  if (layout_.outer_stages == 0) {
    stream.fill(0);
    transform_leaf(block, spectrum);
    stream.drain(0);
    return;
  }
  const int radix = layout_.stages[0].radix;
  const std::int64_t leaves = leaves_in_leg(0);
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) {
    for (int leg = 0; leg < radix; ++leg) stream.fill(leg * leaves + leaf);
    run_outer(code_.forward[radix], 0, block, leaf);
  }
  transform_parts(0, block, spectrum);
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) {
    run_outer(code_.inverse[radix], 0, block, leaf);
    for (int leg = 0; leg < radix; ++leg) stream.drain(leg * leaves + leaf);
  }
}

template <class T>
void BlockTransform<T>::descend(std::size_t stage, T* block, const T* spectrum) const {
  if (stage == layout_.outer_stages) {
    transform_leaf(block, spectrum);
    return;
  }
  const int radix = layout_.stages[stage].radix;
  const std::int64_t leaves = leaves_in_leg(stage);
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) run_outer(code_.forward[radix], stage, block, leaf);
  transform_parts(stage, block, spectrum);
  if (spectrum == nullptr) return;
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) run_outer(code_.inverse[radix], stage, block, leaf);
}

template <class T>
void BlockTransform<T>::ascend(std::size_t stage, const T* transformed, T* block, const T* spectrum,
                               LeafStream& stream) const {
  const std::vector<BlockStage>& stages = layout_.stages;
  if (stage == layout_.outer_stages) {
    const auto product = layout_.transforms_x ? code_.convolve_lanes_from : code_.multiply_from;
    product(transformed, block, spectrum, layout_.imaginary, layout_.padded_leaf_size);
    for (std::size_t inner = stages.size(); inner-- > stage;)
      run_inner(code_.inverse[stages[inner].radix], inner, block);
    if (stage == 0) stream.drain(0);
    return;
  }
  const int radix = stages[stage].radix;
  const std::int64_t leaves = leaves_in_leg(stage);
  for (int part = 0; part < radix; ++part) {
    const std::int64_t offset = part * leaves * layout_.leaf_pitch;
    ascend(stage + 1, transformed + offset, block + offset, spectrum + offset, stream);
  }
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) {
    run_outer(code_.inverse[radix], stage, block, leaf);
    for (int leg = 0; stage == 0 && leg < radix; ++leg) stream.drain(leg * leaves + leaf);
  }
}

template <class T>
void BlockTransform<T>::transform_parts(std::size_t stage, T* block, const T* spectrum) const {
  const std::int64_t pitch = leaves_in_leg(stage) * layout_.leaf_pitch;
  for (int part = 0; part < layout_.stages[stage].radix; ++part) {
    descend(stage + 1, block + part * pitch, spectrum == nullptr ? nullptr : spectrum + part * pitch);
  }
}

template <class T>
void BlockTransform<T>::transform_leaf(T* leaf, const T* spectrum) const {
  const std::vector<BlockStage>& stages = layout_.stages;
  for (std::size_t stage = layout_.outer_stages; stage < stages.size(); ++stage) {
    run_inner(code_.forward[stages[stage].radix], stage, leaf);
  }
  if (spectrum == nullptr) {
    if (layout_.transforms_x) code_.transform_lanes(leaf, layout_.imaginary, layout_.padded_leaf_size);
    return;
  }
  const auto product = layout_.transforms_x ? code_.convolve_lanes : code_.multiply;
  product(leaf, spectrum, layout_.imaginary, layout_.padded_leaf_size);
  for (std::size_t stage = stages.size(); stage-- > layout_.outer_stages;) {
    run_inner(code_.inverse[stages[stage].radix], stage, leaf);
  }
}

/// The butterflies whose first leg lies in one leaf.
template <class T>
void BlockTransform<T>::run_outer(Butterflies butterflies, std::size_t stage, T* block,
                                  std::int64_t leaf) const {
  const auto& [radix, leg, stride] = layout_.stages[stage];
  poll_at(leaf);
  const std::int64_t point = leaf * layout_.leaf_size / stride;
  butterflies({.data = block + leaf * layout_.leaf_pitch,
               .imaginary = layout_.imaginary,
               .leg_pitch = leaves_in_leg(stage) * layout_.leaf_pitch,
               .length = layout_.leaf_size,
               .run = std::min(stride, layout_.leaf_size),
               .twiddles = twiddles_[stage].data() + point * 2 * (radix - 1),
               .starts_with_ones = point == 0});
}

template <class T>
void BlockTransform<T>::run_inner(Butterflies butterflies, std::size_t stage, T* leaf) const {
  const auto& [radix, leg, stride] = layout_.stages[stage];
  butterflies({.data = leaf,
               .imaginary = layout_.imaginary,
               .leg_pitch = leg,
               .length = leg,
               .run = stride,
               .blocks = layout_.leaf_size / (radix * leg),
               .twiddles = twiddles_[stage].data(),
               .starts_with_ones = true});
}

template class BlockTransform<float>;
template class BlockTransform<double>;

}  // namespace faltung::floating
