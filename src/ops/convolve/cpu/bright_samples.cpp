#include "ops/convolve/cpu/bright_samples.hpp"

#include <algorithm>

#include "ops/convolve/cpu/band_steps.hpp"
#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/cpu/scans.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
BrightSamples<T>::BrightSamples(const Triple& kernel, Taps taps, const floating::BlockLayout& layout)
    : kernel_(kernel),
      leaf_shape_(layout.leaf_shape),
      reversed_taps_(taps.size() + layout.lanes),
      partial_sums_(layout.leaf_size + layout.lanes) {
  std::transform(taps.rbegin(), taps.rend(), reversed_taps_.begin(),
                 [](double tap) { return static_cast<T>(tap); });
}

template <class T>
void BrightSamples<T>::clear() {
  for (std::vector<Sample>& samples : samples_) samples.clear();
}

template <class T>
std::int64_t BrightSamples<T>::bytes() const {
  return static_cast<std::int64_t>((reversed_taps_.size() + partial_sums_.size()) * sizeof(T) +
                                   (samples_[0].capacity() + samples_[1].capacity()) * sizeof(Sample));
}

template <class T>
void BrightSamples<T>::collect(const PairBlock<T>& block, std::int64_t leaf, int part, T least, T most) {
  const floating::BlockLayout& layout = block.layout();
  const T* const samples = block.leaf(leaf, part);
  found_.clear();
  scan_code<T>().find_between(samples, layout.leaf_size, least, most, found_);
  for (const std::int64_t offset : found_) {
    samples_[part].push_back({place_in(layout.shape, leaf * layout.leaf_size + offset), samples[offset]});
  }
}

template <class T>
void BrightSamples<T>::add_to(T* sums, int part, const Box& wanted) {
  const std::vector<Sample>& samples = samples_[part];
  for (auto sample = samples.begin(); sample != samples.end();) {
    std::int64_t terms = 0;
    for (; sample != samples.end() && terms < longest_sum; ++sample) terms += add_products(*sample, wanted);
    if (terms == 0) return;
    band_code<T>().add_products(
        {.sample = 1, .taps = partial_sums_.data(), .sums = sums, .rows = 1, .width = volume(leaf_shape_)});
    std::ranges::fill(partial_sums_, 0);
    Interruption::poll();
  }
}

/// Returns whether the sample reaches any wanted sum.
template <class T>
bool BrightSamples<T>::add_products(const Sample& sample, const Box& wanted) {
  Triple tap{};
  Triple sum{};
  Triple extent{};
  for (const Axis axis : {y_axis, z_axis, x_axis}) {
    const std::int64_t first = sample.place[axis] - kernel_[axis] + 1 - wanted.origin[axis];
    sum[axis] = std::max<std::int64_t>(first, 0);
    tap[axis] = sum[axis] - first;
    extent[axis] = std::min(first + kernel_[axis], wanted.extent[axis]) - sum[axis];
    if (extent[axis] <= 0) return false;
  }
  for (std::int64_t z = 0; z < extent[z_axis]; ++z, ++tap[z_axis], ++sum[z_axis]) {
    band_code<T>().add_products({.sample = sample.value,
                                 .taps = &reversed_taps_[index_in(kernel_, tap)],
                                 .taps_pitch = kernel_[x_axis],
                                 .sums = &partial_sums_[index_in(leaf_shape_, sum)],
                                 .sums_pitch = leaf_shape_[x_axis],
                                 .rows = extent[y_axis],
                                 .width = extent[x_axis]});
  }
  return true;
}

template class BrightSamples<float>;
template class BrightSamples<double>;

}  // namespace faltung::convolution::cpu
