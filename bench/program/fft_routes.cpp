#include "program/fft_routes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "faltung/opencl.hpp"
#include "plan/timing.hpp"
#include "program/data.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {
namespace {

/// A batch has 100 transforms, or fewer if they would take longer than this.
constexpr int pairs_per_batch = 50;
constexpr double longest_batch_seconds = 0.2;

Array random_samples(const FftWork& work) {
  Array samples(work.type, work.shape());
  const ElementType part = real_part_of(work.type);
  const Shape parts{samples.size() * (is_complex(work.type) ? 2 : 1)};
  copy(random_image(part, parts), View(samples.address(), part, parts));
  return samples;
}

Array float64_spectrum(const ConstView& samples, FftOptions options) {
  options.device = "cpu";
  Array wide = converted(samples, options.real ? ElementType::float64 : ElementType::complex128);
  if (options.real) return fft(wide, options);
  fft(wide, wide, options);
  return wide;
}

/// Of two dense host arrays that are both complex or both real.
double relative_error(const ConstView& actual, const ConstView& expected) {
  constexpr std::int64_t block = 1 << 16;
  const std::int64_t count = expected.size() * (is_complex(expected.type()) ? 2 : 1);
  std::vector<std::array<double, 2>> sums(ceil_div(count, block));
  parallel_for(std::ssize(sums), num_threads(), [&](std::int64_t index, int) {
    const Shape length{std::min(block, count - index * block)};
    const auto widened = [&](const ConstView& view) {
      const ElementType part = real_part_of(view.type());
      return converted(ConstView(view.data() + index * block * size_of(part), part, length),
                       ElementType::float64);
    };
    const Array found = widened(actual);
    const Array right = widened(expected);
    const double* const first = right.data<double>();
    const double* const last = first + length[0];
    const auto squared_gap = [](double left, double other) { return (left - other) * (left - other); };
    sums[index] = {std::inner_product(first, last, found.data<double>(), 0.0, std::plus{}, squared_gap),
                   std::inner_product(first, last, first, 0.0)};
  });
  double error = 0;
  double size = 0;
  for (const auto& sum : sums) std::tie(error, size) = std::pair(error + sum[0], size + sum[1]);
  return std::sqrt(error / size);
}

/// The card of an OpenCL device, or one like it.
std::string cuda_twin_of(const DeviceInfo& device) {
  for (const Accelerator* card : accelerators(Memory::cuda)) {
    if (card->info.name == device.name) return card->info.id;
  }
  fail(ErrorKind::unsupported, "{} is not one of CUDA's devices", device.id);
}

/// The arrays and the two plans of one route.
class Transforms {
 public:
  Transforms(const FftData& data, const DeviceInfo& device, Route route, Effort effort)
      : route_(route),
        device_(route == Route::cufft_host ? cuda_twin_of(device) : device.id),
        samples_(make_side(data.work.type, data.samples.shape(), device)),
        spectrum_(is_complex(data.work.type)
                      ? samples_
                      : make_side(complex_of(data.work.type), data.spectrum.shape(), device)),
        forward_(samples_.operand, options_for(data.work, effort, false)),
        inverse_(spectrum_.operand, options_for(data.work, effort, true)) {}

  void forward() { run(forward_, samples_, spectrum_); }
  void inverse() { run(inverse_, spectrum_, samples_); }

  [[nodiscard]] const View& samples() const { return samples_.home; }
  [[nodiscard]] const View& spectrum() const { return spectrum_.home; }
  [[nodiscard]] const FftPlan& plan() const { return forward_; }

 private:
  struct Side {
    Array home;
    Array operand;  ///< What a plan sees, which is a copy on the host for the route through it.
  };

  [[nodiscard]] Side make_side(ElementType type, const Shape& shape, const DeviceInfo& device) const {
    const Array home = route_ == Route::cufft_shared ? opencl::allocate(opencl::default_queue(device.id),
                                                                        type, shape, opencl::Sharing::cuda)
                                                     : Array(type, shape, device.id);
    return {home, route_ == Route::cufft_host ? Array(type, shape) : home};
  }

  [[nodiscard]] FftOptions options_for(const FftWork& work, Effort effort, bool inverse) const {
    FftOptions options = work.options();
    options.inverse = inverse;
    options.method = route_ == Route::native ? "native" : "cufft";
    options.device = device_;
    options.effort = effort;
    return options;
  }

  void run(FftPlan& plan, const Side& from, const Side& to) const {
    if (route_ == Route::cufft_host) copy(from.home, from.operand);
    plan.run(from.operand, to.operand);
    if (route_ == Route::cufft_host) copy(to.operand, to.home);
  }

  Route route_;
  std::string device_;
  Side samples_;
  Side spectrum_;
  FftPlan forward_;
  FftPlan inverse_;
};

}  // namespace

std::vector<Route> routes_of(std::string_view device) {
  using enum Route;
  if (device.starts_with("cuda")) return {native, cufft};
  if (device.starts_with("opencl")) return {native, cufft_shared, cufft_staged, cufft_host};
  return {native};
}

Shape FftWork::shape() const {
  Shape extents = size;
  if (batch != 1) extents.insert(extents.begin(), batch);
  return extents;
}

FftOptions FftWork::options() const { return {.real = !is_complex(type), .shape = size}; }

FftData::FftData(const FftWork& given)
    : work(given), samples(random_samples(given)), spectrum(float64_spectrum(samples, given.options())) {}

FftFigures time_route(const FftData& data, const DeviceInfo& device, Route route, Effort effort,
                      double budget_ms) {
  Transforms transforms(data, device, route, effort);
  const auto pair = [&] {
    transforms.forward();
    transforms.inverse();
  };
  FftFigures figures;
  copy(data.samples, transforms.samples());
  const Pace pace{longest_batch_seconds, pairs_per_batch, budget_ms / 1e3};
  figures.ms = 1e3 * time_calls(find_device(device.id), pair, pace).warm_seconds / 2;

  copy(data.samples, transforms.samples());
  transforms.forward();
  figures.error = relative_error(copy_to(transforms.spectrum()), data.spectrum);
  transforms.inverse();
  figures.round_trip_error = relative_error(copy_to(transforms.samples()), data.samples);
  figures.scratch_bytes = transforms.plan().scratch_bytes();
  figures.plan = transforms.plan().summary();
  return figures;
}

}  // namespace faltung::bench
