#include "ops/deconvolve/steps.hpp"

#include <map>

#include "core/arithmetic.hpp"
#include "memory/host_copy.hpp"
#include "ops/deconvolve/levels.hpp"
#include "runtime/real_values.hpp"

namespace faltung::deconvolution::gpu {
namespace {

constexpr std::int64_t most_survey_groups = 1024;
constexpr std::int64_t totals_of_a_group = 4;

/// A strided box, in elements.
struct Walk {
  std::int64_t first, count, height, width, z_step, y_step, x_step;
};

Walk walk_over(const ConstView& view) {
  const std::int64_t size = size_of(view.type());
  const Strides& strides = view.strides();
  return {view.address().offset / size,
          view.size(),
          view.shape()[1],
          view.shape()[2],
          strides[0] / size,
          strides[1] / size,
          strides[2] / size};
}

Walk walk_over(const ConstView& view, const Lattice& lattice) {
  const Walk all = walk_over(view);
  const auto& [start, step, count] = lattice;
  return {all.first + start[0] * all.z_step + start[1] * all.y_step + start[2] * all.x_step,
          volume(count),
          count[1],
          count[2],
          step[0] * all.z_step,
          step[1] * all.y_step,
          step[2] * all.x_step};
}

class DeviceSteps final : public Steps {
 public:
  DeviceSteps(ElementType real_type, const Accelerator& device)
      : real_type_(real_type),
        device_(device),
        threads_(std::min<std::int64_t>(256, device.limits.group_size)) {}

  SampleTotals survey(const ConstView& image, double background, Stream stream) override {
    const ElementType sum_type = device_.info.has_float64 ? ElementType::float64 : ElementType::float32;
    const std::int64_t group_bytes = totals_of_a_group * size_of(sum_type);
    if (!totals_.owner) totals_ = device_.allocate(most_survey_groups * group_bytes);
    const std::int64_t groups = std::min(ceil_div(image.size(), 16 * threads_), most_survey_groups);
    kernel({.entry = "deconvolve/survey",
            .shared_bytes = threads_ * group_bytes,
            .types = {{"INPUT", image.type()}, {"OUTPUT", sum_type}, {"REAL", sum_type}}})
        .launch(groups, {image.address(), walk_over(image), real_bytes(background, sum_type), totals_},
                stream);
    const Array found(sum_type, {groups * totals_of_a_group});
    device_.download(totals_.address, found.data(), groups * group_bytes, stream);
    device_.synchronize(stream);
    std::vector<double> sums(found.size());
    convert_on_host(found, View(sums.data(), found.shape()));
    SampleTotals totals;
    for (std::size_t i = 0; i < sums.size(); i += totals_of_a_group)
      add(totals, {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]});
    return totals;
  }

  void weigh(const Arrays& arrays, Stream stream) override {
    kernel({.entry = "deconvolve/weigh", .types = {{"SAMPLE", arrays.samples.type()}, {"REAL", real_type_}}})
        .launch(
            ceil_div(arrays.estimate.size(), threads_),
            {arrays.samples.address(), arrays.ratio.address(), arrays.ratio.size(), arrays.estimate.address(),
             arrays.lookahead.address(), arrays.factor.address(), arrays.estimate.size()},
            stream);
  }

  void begin(const Arrays& arrays, double first, Stream stream) override {
    kernel({.entry = "deconvolve/begin", .types = {{"REAL", real_type_}}})
        .launch(ceil_div(arrays.estimate.size(), threads_),
                {arrays.estimate.address(), arrays.lookahead.address(), arrays.factor.address(),
                 arrays.estimate.size(), real(first), real(least_sensitivity)},
                stream);
  }

  void exchange(const View& array, const Lattice& lattice, double value, const Address& taken,
                Stream stream) override {
    const std::int64_t first_taken = taken.base == nullptr ? -1 : taken.offset / size_of(real_type_);
    kernel({.entry = "deconvolve/exchange", .types = {{"SAMPLE", array.type()}, {"REAL", real_type_}}})
        .launch(ceil_div(volume(lattice.count), threads_),
                {array.address(), walk_over(array, lattice), real(value), taken, first_taken}, stream);
  }

  void smooth(const ConstView& from, const View& to, const Variation& variation, Stream stream) override {
    const Shape& shape = from.shape();
    const auto& [along_z, along_y, along_x] = variation.stiffness;
    kernel({.entry = "deconvolve/smooth", .types = {{"REAL", real_type_}}})
        .launch(ceil_div(from.size(), threads_),
                {from.address(), to.address(), shape[0], shape[1], shape[2], real(variation.inverse_weight),
                 real(along_z), real(along_y), real(along_x)},
                stream);
  }

 private:
  [[nodiscard]] RealBytes real(double value) const { return real_bytes(value, real_type_); }

  /// Compiled on first use, since most runs need only some.
  Kernel& kernel(ProgramSource source) {
    source.threads = threads_;
    std::unique_ptr<Kernel>& made = kernels_[source];
    if (!made) made = device_.make_kernel(source);
    return *made;
  }

  ElementType real_type_;
  const Accelerator& device_;
  std::int64_t threads_;
  std::map<ProgramSource, std::unique_ptr<Kernel>> kernels_;
  Buffer totals_;
};

}  // namespace

std::unique_ptr<Steps> make_steps(ElementType real_type, const Accelerator& device) {
  return std::make_unique<DeviceSteps>(real_type, device);
}

}  // namespace faltung::deconvolution::gpu
