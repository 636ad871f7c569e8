#include "ops/convolve/cpu/local_filter.hpp"

#include <algorithm>
#include <utility>

#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {
namespace {

Triple without_halo(const Triple& samples, const Triple& kernel) {
  return {samples[0] - kernel[0] + 1, samples[1] - kernel[1] + 1, samples[2] - kernel[2] + 1};
}

}  // namespace

template <class T>
LocalFilter<T>::LocalFilter(const Triple& kernel, bool is_separable, const Triple& most_outputs)
    : kernel_(kernel), most_outputs_(most_outputs), is_separable_(is_separable) {
  make_passes();
}

template <class T>
void LocalFilter<T>::set_taps(Taps taps, std::optional<Factors> factors) {
  if (std::exchange(is_separable_, factors.has_value()) != factors.has_value()) make_passes();
  auto pass = passes_.begin();
  const auto give = [&](Taps own) {
    std::ranges::transform(own, (pass++)->taps.begin(), [](double tap) { return static_cast<T>(tap); });
  };
  if (!factors) return give(taps);
  Factors& lines = *factors;
  if (kernel_[z_axis] == 1) {
    for (double& tap : lines[y_axis]) tap *= lines[z_axis].front();
  }
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    if (kernel_[axis] > 1) give(lines[axis]);
  }
}

template <class T>
void LocalFilter<T>::make_passes() {
  passes_.clear();
  output_seconds_ = 0;
  Triple extent = with_halo(most_outputs_, kernel_);
  if (!is_separable_) add_pass(kernel_, extent);
  for (const Axis axis : {x_axis, y_axis, z_axis}) {
    Triple line{1, 1, 1};
    line[axis] = kernel_[axis];
    if (is_separable_ && kernel_[axis] > 1) add_pass(line, extent);
  }
  output_seconds_ /= static_cast<double>(volume(most_outputs_));
}

template <class T>
void LocalFilter<T>::add_pass(const Triple& kernel, Triple& extent) {
  constexpr ElementType type = element_type_of<T>();
  const Problem problem{.input = extent,
                        .output = without_halo(extent, kernel),
                        .kernel = kernel,
                        .input_type = type,
                        .output_type = type,
                        .sum_type = type};
  extent = problem.output;
  DirectSum<T> sum(problem);
  Scratch<T> scratch = sum.make_scratch();
  passes_.push_back({kernel, std::move(sum), std::move(scratch), std::vector<T>(volume(kernel))});
  output_seconds_ += direct_seconds(problem, cpu_device());
}

template <class T>
void LocalFilter<T>::run(T* samples, T* sums, T* spare, const Triple& shape, const Triple& outputs) const {
  Triple extent = with_halo(outputs, kernel_);
  if (passes_.size() % 2 == 0) std::swap(sums, spare);
  for (const Pass& pass : passes_) {
    extent = without_halo(extent, pass.kernel);
    const Item item{dense_grid(samples, shape[y_axis], shape[x_axis]),
                    dense_grid(sums, shape[y_axis], shape[x_axis])};
    const Tiling tiles({{}, extent}, pass.sum.tile());
    for (std::int64_t tile = 0; tile < tiles.size(); ++tile) {
      Interruption::poll();
      pass.sum.sum(item, {pass.taps.data()}, tiles[tile], pass.scratch);
    }
    samples = sums;
    std::swap(sums, spare);
  }
}

template <class T>
std::int64_t LocalFilter<T>::bytes() const {
  std::int64_t bytes = 0;
  for (const Pass& pass : passes_) bytes += pass.scratch.bytes();
  return bytes;
}

template class LocalFilter<float>;
template class LocalFilter<double>;

}  // namespace faltung::convolution::cpu
