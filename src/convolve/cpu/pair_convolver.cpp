#include "convolve/cpu/pair_convolver.hpp"

#include <algorithm>
#include <utility>

#include "convolve/cpu/screen.hpp"
#include "convolve/cpu/tiling.hpp"

namespace faltung::cpu {

/// Part 0 of a leaf is real and belongs to the first block; part 1 is imaginary.
template <class T>
class PairConvolver<T>::Leaves final : public LeafStream {
 public:
  Leaves(const PairConvolver& owner, const Pair& pair, Workspace& workspace)
      : owner_(owner),
        layout_(owner.transform_.layout()),
        item_(pair.item),
        outputs_(pair.outputs),
        workspace_(workspace) {}

  void fill(std::int64_t leaf) override {
    for (const int part : {0, 1}) read(leaf, part);
  }

  void drain(std::int64_t leaf) override {
    for (const int part : {0, 1}) write(leaf, part);
  }

 private:
  [[nodiscard]] T* data_of(std::int64_t leaf, int part) const {
    return workspace_.block.data() + leaf * layout_.leaf_pitch + part * layout_.imaginary;
  }

  [[nodiscard]] Grid grid_of(T* data) const {
    return dense_grid(data, layout_.leaf_shape[y_axis], layout_.leaf_shape[x_axis]);
  }

  [[nodiscard]] Box box_of(std::int64_t leaf, int part) const {
    Box box{outputs_[part].origin, layout_.leaf_shape};
    for (std::size_t axis = 0; axis < 3; ++axis) box.origin[axis] += owner_.leaf_origins_[leaf][axis];
    return box;
  }

  void read(std::int64_t leaf, int part) {
    T* const samples = data_of(leaf, part);
    const std::int64_t count = layout_.leaf_size;
    if (volume(outputs_[part].extent) == 0) {
      std::fill_n(samples, count, T{0});
      return;
    }
    owner_.reader_.read(item_, box_of(leaf, part), grid_of(samples));
    if (!owner_.screens_ || !any_exceptional(samples, count)) return;
    workspace_.met_exceptional = true;
    std::optional<Repair>& repair = workspace_.repairs[part];
    if (!repair) repair.emplace(owner_.problem_, owner_.taps_, layout_.shape);
    repair->set_aside(samples, leaf * count, count);
  }

  void write(std::int64_t leaf, int part) const {
    Box box = box_of(leaf, part);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t wanted = outputs_[part].extent[axis] - owner_.leaf_origins_[leaf][axis];
      if (wanted <= 0) return;
      box.extent[axis] = std::min(box.extent[axis], wanted);
    }
    T* const sums = data_of(leaf, part);
    if (const double scale = owner_.spectrum_.scale; scale != 1) {
      std::transform(sums, sums + layout_.leaf_size, sums,
                     [scale](T sum) { return static_cast<T>(sum * scale); });
    }
    owner_.writer_.write(grid_of(sums), box, item_);
  }

  const PairConvolver& owner_;
  const BlockLayout& layout_;
  const Item& item_;
  const std::array<Box, 2>& outputs_;
  Workspace& workspace_;
};

template <class T>
std::int64_t PairConvolver<T>::Workspace::bytes() const {
  std::int64_t sum = block.bytes();
  for (const std::optional<Repair>& repair : repairs) sum += repair ? repair->bytes() : 0;
  return sum;
}

template <class T>
PairConvolver<T>::PairConvolver(const Problem& problem, std::vector<double> taps, const BlockLayout& layout)
    : problem_(problem),
      taps_(std::move(taps)),
      transform_(layout),
      spectrum_(transform_, problem.kernel, taps_),
      reader_(problem),
      writer_(problem),
      screens_(may_be_exceptional(problem)) {
  const Tiling leaves({{}, layout.shape}, layout.leaf_shape);
  for (std::int64_t leaf = 0; leaf < leaves.size(); ++leaf) leaf_origins_.push_back(leaves[leaf].origin);
}

template <class T>
void PairConvolver<T>::convolve(const Pair& pair, Workspace& workspace) const {
  Leaves leaves(*this, pair, workspace);
  transform_.convolve(workspace.block.data(), spectrum_.values.data(), leaves);
  for (const int part : {0, 1}) {
    if (std::optional<Repair>& repair = workspace.repairs[part])
      repair->rewrite(pair.item, pair.outputs[part]);
  }
}

template class PairConvolver<float>;
template class PairConvolver<double>;

}  // namespace faltung::cpu
