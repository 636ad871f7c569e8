#include "ops/convolve/cpu/pair_plan.hpp"

#include <algorithm>
#include <type_traits>

#include "ops/convolve/cpu/block_pairs.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

std::vector<Triple> origins_of_leaves(const floating::BlockLayout& layout) {
  const Tiling leaves({{}, layout.shape}, layout.leaf_shape);
  std::vector<Triple> origins(leaves.size());
  for (std::int64_t leaf = 0; leaf < leaves.size(); ++leaf) origins[leaf] = leaves[leaf].origin;
  return origins;
}

/// Blocks overlap, so several may draw on one sample's share of the L2 bound.
double most_blocks_over_a_sample(const Problem& problem, const Triple& block) {
  std::int64_t blocks = 1;
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    blocks *= ceil_div(std::min(block[axis], problem.output[axis]), yield_of(problem, axis, block[axis]));
  }
  return static_cast<double>(blocks);
}

}  // namespace

template <class T>
PairPlan<T>::PairPlan(const Problem& oriented, const floating::BlockLayout& layout, const Device& device)
    : problem(oriented),
      transform(layout),
      reader(problem),
      writer(problem),
      costs(hard_costs(problem, layout, device)),
      leaf_origins(origins_of_leaves(layout)),
      blocks_over_a_sample(most_blocks_over_a_sample(problem, layout.shape)) {}

template <class T>
Box PairPlan<T>::outputs_in(std::int64_t leaf, const Triple& outputs) const {
  Box box{leaf_origins[leaf], layout().leaf_shape};
  for (const Axis axis : {z_axis, y_axis, x_axis})
    box.extent[axis] = std::clamp<std::int64_t>(outputs[axis] - box.origin[axis], 0, box.extent[axis]);
  return box;
}

template <class T>
const floating::BlockTransform<double>& PairPlan<T>::wide_transform() const {
  if constexpr (std::is_same_v<T, double>) {
    return transform;
  } else {
    std::call_once(has_wide_, [this] {
      wide_.emplace(floating::BlockLayout(layout().shape, layout().transforms_x, ElementType::float64));
    });
    return *wide_;
  }
}

template class PairPlan<float>;
template class PairPlan<double>;

}  // namespace faltung::convolution::cpu
