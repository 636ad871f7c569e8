#include "ops/convolve/cpu/pair_convolver.hpp"

#include "ops/convolve/cpu/tiling.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
void PairConvolver<T>::convolve(const Pair& pair, const PairKernel<T>& kernel, bool is_loaded) {
  sums_.start(pair, kernel, is_loaded);
  const bool interpolates = plan_.problem.interpolate && sums_.has_nan();
  if (interpolates && !interpolator_) interpolator_.emplace(plan_);
  if (interpolates ? interpolator_->interpolate(sums_) : propagate()) return;
  for (const Box& outputs : pair.outputs) sum_directly(outputs);
}

template <class T>
bool PairConvolver<T>::propagate() {
  const LeafWork store = [this](std::int64_t leaf, int part) {
    const std::int64_t size = plan_.layout().leaf_size;
    if (sums_.has_nan())
      gap_code<T>().mark_nan(sums_.block().leaf(leaf, part), sums_.peaks(part).data() + leaf * size, size);
    sums_.store(leaf, part);
  };

  if (sums_.has_nan()) sums_.find_peaks(nan_rank);
  if (sums_.sum_at_once(store)) return true;
  if (plan_.costs.band > sums_.direct_seconds()) return false;
  if (!sums_.has_nan()) sums_.find_peaks(nan_rank);
  return sums_.sum_in_bands(sums_.kernel().filter.noise().tolerance, store).has_value();
}

template <class T>
void PairConvolver<T>::sum_directly(const Box& outputs) {
  if (!direct_) direct_.emplace(direct_sum_.emplace(plan_.problem));
  const OrientedKernel<T>& kernel = sums_.kernel().oriented;
  const Tiling tiles(outputs, direct_sum_->tile());
  for (std::int64_t tile = 0; tile < tiles.size(); ++tile) {
    Interruption::poll();
    direct_->sum(sums_.pair().item, {&kernel, 1}, {kernel.rounded}, tiles[tile]);
  }
}

template <class T>
std::int64_t PairConvolver<T>::bytes() const {
  return sums_.bytes() + (interpolator_ ? interpolator_->bytes() : 0) + (direct_ ? direct_->bytes() : 0);
}

template class PairConvolver<float>;
template class PairConvolver<double>;

}  // namespace faltung::convolution::cpu
