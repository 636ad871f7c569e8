#include "ops/convolve/cpu/complex_block.hpp"

#include <algorithm>
#include <limits>

namespace faltung::convolution::cpu {

template <class T>
ComplexBlock<T>::ComplexBlock(const PairPlan<T>& plan, const Judge& judge)
    : plan_(plan),
      judge_(judge),
      block_(plan.layout()),
      numbers_(2 * plan.layout().leaf_size),
      signs_(plan) {}

template <class T>
Levels ComplexBlock<T>::load(const std::array<Item, 2>& items, const Box& outputs) const {
  const floating::BlockLayout& layout = plan_.layout();
  const Triple& shape = layout.leaf_shape;
  const bool is_dense = items[0].input.strides[x_axis] == 2 * size_of(plan_.problem.input_type);
  Item both = items[0];
  both.channels = 2;
  Levels levels;
  block_.for_each_leaf([&](std::int64_t leaf, int part) {
    const Box box{moved(outputs.origin, plan_.leaf_origins[leaf]), shape};
    T* const samples = block_.leaf(leaf, part);
    if (!is_dense) {
      plan_.reader.read(items[part], box, dense_grid(samples, shape[y_axis], shape[x_axis]));
    } else if (part == 0) {
      plan_.reader.read(both, box, dense_grid(numbers_.data(), shape[y_axis], 2 * shape[x_axis]));
      code_.split(numbers_.data(), samples, block_.leaf(leaf, 1), layout.leaf_size);
    }
    levels += levels_of(samples, layout.leaf_size, std::numeric_limits<T>::infinity(), levels);
  });
  return levels;
}

template <class T>
void ComplexBlock<T>::store(std::int64_t leaf, const std::array<Item, 2>& items, const Box& box) const {
  const Triple& shape = plan_.layout().leaf_shape;
  if (items[0].output.strides[x_axis] == 2 * sizeof(T)) {
    Item both = items[0];
    both.channels = 2;
    code_.join(block_.leaf(leaf, 0), block_.leaf(leaf, 1), numbers_.data(), plan_.layout().leaf_size);
    return plan_.writer.write(dense_grid(numbers_.data(), shape[y_axis], 2 * shape[x_axis]), box, both);
  }
  for (const int part : {0, 1})
    plan_.writer.write(dense_grid(block_.leaf(leaf, part), shape[y_axis], shape[x_axis]), box, items[part]);
}

template <class T>
bool ComplexBlock<T>::convolve(const std::array<Item, 2>& items, const Box& outputs,
                               const ComplexKernel<T>& kernel) {
  const BlockFilter<T>& filter = kernel.filter;
  const Gain gain = filter.gain(1);
  const Levels levels = load(items, outputs);
  if (levels.has_nan || levels.has_infinity || levels.peak == 0 || excess_exponent<T>(levels.peak) != 0)
    return false;
  const double floor = filter.floor_of(levels.squares) * levels.peak;
  const std::array both{outputs, outputs};
  const Verdict verdict = judge_(
      Evidence<T>{block_, both, std::numeric_limits<T>::infinity(), levels, floor, filter.noise().tolerance});
  if (verdict == Verdict::hard || verdict == Verdict::flush) return false;

  bool is_settled = true;
  signs_.start(plan_.costs.band);
  const auto drain = [&](std::int64_t leaf, int part) {
    const Box wanted = plan_.outputs_in(leaf, outputs.extent);
    if (volume(wanted.extent) == 0) return;
    T* const sums = block_.leaf(leaf, part);
    is_settled = is_settled && signs_.find(sums, wanted.extent, static_cast<T>(floor * filter.raw_norm()));
    if (!is_settled) return;
    if (gain.first != 1 || gain.second != 1) band_code<T>().amplify(sums, plan_.layout().leaf_size, gain);
    const Triple origin = moved(outputs.origin, wanted.origin);
    signs_.settle(sums,
                  {{items[part], kernel.real}, {items[1 - part], kernel.imaginary, part == 0 ? -1.0 : 1.0}},
                  origin);
    if (part == 1) store(leaf, items, {origin, wanted.extent});
  };
  filter.convolve(
      block_, [](std::int64_t /*leaf*/, int /*part*/) {}, drain);
  return is_settled;
}

template class ComplexBlock<float>;
template class ComplexBlock<double>;

}  // namespace faltung::convolution::cpu
