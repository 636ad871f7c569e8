#include "robustness/jobs.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "core/element_traits.hpp"
#include "faltung/faltung.hpp"
#include "reference/fourier.hpp"
#include "runtime/registry.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using enum ElementType;
using Planner = decltype(Job::plan);

Array operand(const Setting& setting, ElementType type, const Shape& small, const Shape& large,
              std::uint64_t seed = 1) {
  return copy_to(random_array(type, setting.is_large ? large : small, seed), setting.home);
}

Array image(const Setting& setting, ElementType type = float32) {
  return operand(setting, type, {20, 28}, {300, 520});
}

Array taps(const Setting& setting, ElementType type = float32) {
  return random_array(type, setting.is_large ? Shape{63, 63} : Shape{5, 5}, 7);
}

template <class T>
Array array_of(const std::vector<T>& values) {
  return copy_to(ConstView(values.data(), {std::ssize(values)}));
}

template <class Plan, class... Arguments>
Runner planned(const Array& input, const Arguments&... arguments) {
  return [input, plan = std::make_shared<Plan>(input, arguments...)] { return copy_to(plan->run(input)); };
}

/// The CPU stands in for a method that it does not have.
std::string method_on(const Setting& setting, const std::string& method) {
  const bool is_for_kernels = method == "texture" || method == "tile-fft" || method == "float64-m31";
  return setting.device == "cpu" && is_for_kernels ? "auto" : method;
}

Planner convolution(const std::string& method, ElementType type = float32) {
  return [=](const Setting& setting) {
    return planned<ConvolutionPlan>(
        image(setting, type), taps(setting, type),
        ConvolutionOptions{.method = method_on(setting, method), .device = setting.device});
  };
}

/// With a NaN to leave out.
Runner interpolation(const Setting& setting) {
  const Array samples = image({.device = "cpu", .is_large = setting.is_large});
  samples.data<float>()[100] = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> ones(25, 1);
  return planned<ConvolutionPlan>(
      copy_to(samples, setting.home), ConstView(ones.data(), {5, 5}),
      ConvolutionOptions{.nan = NanPolicy::interpolate, .method = "direct", .device = setting.device});
}

Runner separable(const Setting& setting) {
  const std::vector<float> ones(25, 1);
  return planned<ConvolutionPlan>(image(setting), ConstView(ones.data(), {5, 5}),
                                  ConvolutionOptions{.method = "separable", .device = setting.device});
}

Runner adjoint(const Setting& setting) {
  const Array input = image(setting);
  const auto plan = std::make_shared<ConvolutionPlan>(
      input, taps(setting),
      ConvolutionOptions{.boundary = Boundary::reflect, .method = "direct", .device = setting.device});
  return [input, plan] { return copy_to(plan->adjoint(input)); };
}

Runner tiles(const Setting& setting) {
  const std::int64_t limit = setting.is_large ? 2 << 20 : 96 << 10;
  return planned<ConvolutionPlan>(
      operand(setting, float32, {100, 120}, {600, 520}), taps(setting),
      ConvolutionOptions{.method = "direct", .device = setting.device, .memory_limit = limit});
}

Runner conversion(const Setting& setting) {
  const ConvertOptions options{.dtype = float32, .scale = 2, .transpose = {1, 0}, .device = setting.device};
  return [input = image(setting, int16), options] { return copy_to(convert(input, options)); };
}

Planner transform(ElementType type, const Shape& small, const Shape& large) {
  return [=](const Setting& setting) {
    return planned<FftPlan>(operand(setting, type, small, large),
                            FftOptions{.real = !is_complex(type), .device = setting.device});
  };
}

/// Labels within and past the square that a GPU keeps in shared memory.
Array labels(const Setting& setting, unsigned seed) {
  const Array volume(uint8, setting.is_large ? Shape{20, 50, 70} : Shape{4, 6, 8});
  std::minstd_rand random(seed);
  constexpr std::array<std::uint8_t, 4> values{0, 1, 100, 200};
  std::generate_n(volume.data<std::uint8_t>(), volume.size(), [&] { return values.at(random() / 7 % 4); });
  return copy_to(volume, setting.home);
}

Runner mask_counts(const Setting& setting) {
  return [first = labels(setting, 1), second = labels(setting, 2), device = setting.device] {
    const Counts counts = count_masks(first, second, {.device = device}).at(0);
    return array_of(std::vector{counts.tp, counts.fp, counts.fn, counts.tn});
  };
}

Runner mask_scores(const Setting& setting) {
  return [first = labels(setting, 1), second = labels(setting, 2), device = setting.device] {
    std::vector<double> values;
    for (const Score& score : compare(first, second, {.distances = true, .device = device}))
      values.insert(values.end(), {score.counts.dice(), score.distances->hd, score.distances->assd});
    return array_of(values);
  };
}

Planner exact_convolution(const std::string& method) {
  return [=](const Setting& setting) {
    const std::int64_t terms = !setting.is_large ? 60 : method == "direct" ? 3000 : 40'000;
    return planned<ExactPlan>(operand(setting, int32, {terms}, {terms}), random_array(int16, {terms}, 7),
                              ExactOptions{.method = method, .device = setting.device});
  };
}

Runner product(const Setting& setting) {
  const Array a = operand(setting, uint64, {30}, {20'000});
  const Array b = operand(setting, uint64, {20}, {15'000}, 2);
  const Array out(uint64, {a.size() + b.size()}, setting.home);
  const MultiplyOptions options{.method = "ntt", .device = setting.device};
  return [a, b, out, plan = std::make_shared<MultiplyPlan>(a, b, options)] {
    plan->run(a, b, out);
    return copy_to(out);
  };
}

Planner squarings(const std::string& method, std::int64_t small, std::int64_t large) {
  return [=](const Setting& setting) -> Runner {
    const mersenne::Options options{
        .device = setting.device,
        .method = method == "direct" && setting.device == "cpu" ? "gmp" : method_on(setting, method),
        .shift = 1000,
        .iterations = 24};
    return [options, exponent = setting.is_large ? large : small] {
      const mersenne::Result result = mersenne::prp(exponent, {}, options);
      // A fault that the test's own checks mend must not pass unseen.
      return array_of(std::vector{result.res64, static_cast<std::uint64_t>(result.checks_failed)});
    };
  };
}

}  // namespace

bool Job::can_run(const Setting& setting) const {
  if (need == host_operands) return setting.home == "cpu";
  if (need == float64_kernels && !find_device(setting.device).info.has_float64) return false;
  return need == nothing || setting.device != "cpu";
}

Array Job::expected(bool is_large) const { return plan({.device = "cpu", .is_large = is_large})(); }

const std::vector<Job>& jobs() {
  static const std::vector<Job> all{
      {"direct", convolution("direct")},
      {"texture", convolution("texture"), Job::kernels},
      {"tile_fft", convolution("tile-fft"), Job::kernels},
      {"spectral", convolution("fft")},
      {"complex", convolution("direct", complex64)},
      {"interpolation", interpolation},
      {"separable", separable},
      {"adjoint", adjoint},
      {"tiles", tiles, Job::host_operands},
      {"convert", conversion},
      {"fft", transform(complex64, {6, 10}, {16, 16384})},
      {"fft_real", transform(float32, {6, 10}, {2048, 120})},
      {"fft_prime", transform(complex64, {131}, {5003})},
      {"fft_line", transform(float32, {4096}, {1 << 18})},
      {"counts", mask_counts},
      {"compare", mask_scores},
      {"exact_direct", exact_convolution("direct")},
      {"exact_ntt", exact_convolution("ntt")},
      {"exact_galois", exact_convolution("galois")},
      {"exact_nussbaumer", exact_convolution("nussbaumer")},
      {"multiply", product},
      {"mersenne_direct", squarings("direct", 1279, 19'937), Job::host_operands},
      {"mersenne_m31_m61", squarings("m31-m61", 19'937, 6'972'593), Job::host_operands},
      {"mersenne_m61", squarings("m61", 11'213, 6'972'593), Job::host_operands},
      {"mersenne_float64_m31", squarings("float64-m31", 19'937, 6'972'593), Job::float64_kernels}};
  return all;
}

testing::AssertionResult agree(const ConstView& actual, const ConstView& expected) {
  if (is_integer(expected.type())) {
    const bool are_equal =
        actual.shape() == expected.shape() && actual.type() == expected.type() &&
        std::memcmp(actual.data(), expected.data(), actual.size() * size_of(actual.type())) == 0;
    return are_equal ? testing::AssertionSuccess() : testing::AssertionFailure() << "the integers differ";
  }
  const double error = reference::relative_error(actual, reference::complex_tensor_of(expected));
  if (error <= 3e-6) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a relative error of " << error;
}

ColdCache::ColdCache(std::string device) : device_(std::move(device)) { forget_programs(); }

void ColdCache::forget_programs() const {
  if (device_ != "cpu") as_accelerator(find_device(device_)).forget_programs();
}

}  // namespace faltung::test
