#include "cpu/trial.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "core/layout.hpp"
#include "cpu/offsets.hpp"
#include "memory/host_copy.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::test {
namespace {

std::vector<double> random_values(std::int64_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(generator() % 65536) / 32768 - 1;
  return values;
}

/// An array amid bytes that are all ones, which is NaN to a method that reads them.
class Stored {
 public:
  Stored(ElementType type, std::int64_t batch, const Triple& extent, Storage storage)
      : type_(type), shape_{batch, extent[0], extent[1], extent[2]}, strides_(4) {
    std::int64_t stride = size_of(type);
    for (const int axis : storage == Storage::interleaved ? std::array{0, 3, 2, 1} : std::array{3, 2, 1, 0}) {
      strides_[axis] = storage == Storage::reversed ? -stride : stride;
      stride = stride * (shape_[axis] + (storage == Storage::padded ? 3 : 0));
      stride += storage == Storage::unaligned ? 1 : 0;
    }
    first_ = storage == Storage::reversed ? stride - size_of(type) : storage == Storage::unaligned ? 1 : 0;
    bytes_.assign(stride, guard);
  }

  [[nodiscard]] View view() {
    return {Address{Memory::host, bytes_.data(), first_}, type_, shape_, strides_};
  }
  [[nodiscard]] Operand operand() {
    return {view().address(), {strides_[1], strides_[2], strides_[3]}, strides_[0]};
  }

  /// Whether only the elements were written. Destroys them.
  [[nodiscard]] bool guards_intact() {
    const View elements = view();
    for (std::int64_t index = elements.size(); index-- > 0;) {
      std::fill_n(elements.data() + offset_of(elements, index), size_of(type_), guard);
    }
    return std::ranges::count(bytes_, guard) == std::ssize(bytes_);
  }

 private:
  static constexpr std::byte guard{0xff};

  ElementType type_;
  Shape shape_;
  Strides strides_;
  std::int64_t first_ = 0;
  std::vector<std::byte> bytes_;
};

Triple index_in(const Triple& extent, std::int64_t flat) {
  return {flat / extent[2] / extent[1] % extent[0], flat / extent[2] % extent[1], flat % extent[2]};
}

std::vector<double> extended(const Trial& trial, const Triple& extent) {
  const Problem& problem = trial.problem;
  std::vector<double> values(problem.batch * volume(extent));
  for (std::int64_t flat = 0; flat < std::ssize(values); ++flat) {
    const Triple index = index_in(extent, flat);
    std::int64_t source = flat / volume(extent);
    for (std::size_t axis = 0; axis < 3 && source >= 0; ++axis) {
      const std::int64_t folded =
          fold_index(index[axis] - problem.lead[axis], problem.input[axis], problem.boundary);
      source = folded < 0 ? -1 : source * problem.input[axis] + folded;
    }
    values[flat] = source < 0 ? problem.fill : trial.samples[source];
  }
  return values;
}

struct Window {
  double sum = 0;
  double largest = 0;
  double norm = 0;  ///< Of its kernel.
  bool may_be_positive = false;
  bool may_be_negative = false;
};

Taps taps_of(const Trial& trial, std::int64_t output) {
  const Problem& problem = trial.problem;
  const std::int64_t count = volume(problem.kernel);
  return Taps(trial.taps).subspan(output / volume(problem.output) % problem.kernels * count, count);
}

std::vector<Window> windows_of(const Trial& trial) {
  const auto& [depth, height, width] = trial.problem.kernel;
  const Triple& output = trial.problem.output;
  const Triple extent{output[0] + depth - 1, output[1] + height - 1, output[2] + width - 1};
  const std::vector<double> values = extended(trial, extent);
  std::vector<Window> windows(trial.problem.batch * volume(output));
  for (std::int64_t flat = 0; flat < std::ssize(windows); ++flat) {
    const auto [z, y, x] = index_in(output, flat);
    Window& window = windows[flat];
    const Taps taps = taps_of(trial, flat);
    long double tap_sum = 0;
    long double sum = 0;
    long double weight = 0;
    bool has_gap = false;
    for (std::int64_t row = 0; row < depth * height; ++row) {
      const std::int64_t plane = flat / volume(output) * extent[0] + z + row / height;
      const double* samples = &values[(plane * extent[1] + y + row % height) * extent[2] + x];
      for (std::int64_t tap = 0; tap < width; ++tap) {
        tap_sum += taps[row * width + tap];
        window.norm += std::abs(taps[row * width + tap]);
        if (trial.problem.interpolate && std::isnan(samples[tap])) {
          has_gap = true;
          continue;
        }
        const long double product = static_cast<long double>(taps[row * width + tap]) * samples[tap];
        sum += product;
        weight += taps[row * width + tap];
        window.largest = std::max(window.largest, std::abs(samples[tap]));
        window.may_be_positive |= product > 0;
        window.may_be_negative |= product < 0;
      }
    }
    if (has_gap) sum = weight == 0 ? NAN : sum * tap_sum / weight;
    if (has_gap && weight * tap_sum < 0) std::swap(window.may_be_positive, window.may_be_negative);
    window.sum = static_cast<double>(sum);
  }
  return windows;
}

}  // namespace

Trial::Trial(const Triple& input, const Triple& kernel, std::int64_t batch)
    : problem{input, input, kernel, {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2}, batch},
      samples(random_values(batch * volume(input), 1)),
      taps(random_values(volume(kernel), 2)) {}

void Trial::use_float64() {
  problem.input_type = problem.output_type = problem.sum_type = ElementType::float64;
}

void Trial::use_stack(std::int64_t kernels, bool is_bank) {
  const std::int64_t size = volume(problem.input);
  const std::vector<double> images = std::exchange(samples, {});
  for (std::int64_t item = 0; item < problem.batch * kernels; ++item) {
    const auto image = images.begin() + item / kernels * size;
    samples.insert(samples.end(), image, image + size);
    if (!is_bank) std::rotate(samples.end() - size, samples.end() - 1 - item % size, samples.end());
  }
  // Powers differ in their spread, and so in their noise floors.
  const std::vector<double> first = taps;
  for (std::int64_t kernel = 1; kernel < kernels; ++kernel) {
    const double power = 1 + static_cast<double>(kernel % 3) / 2;
    for (const double tap : first)
      taps.push_back(std::copysign(std::pow(std::abs(tap), power), tap) * static_cast<double>(kernel + 1));
  }
  problem.batch *= kernels;
  problem.kernels = kernels;
  problem.bank = is_bank ? kernels : 1;
}

std::vector<double> Trial::run(std::string_view method, const Parameters& parameters) const {
  Stored input(problem.input_type, problem.batch, problem.input, storage);
  Stored output(problem.output_type, problem.batch, problem.output, storage);
  convert_on_host(ConstView(samples.data(), input.view().shape()), input.view());
  Operands operands{input.operand(), output.operand(), problem.batch, {.count = problem.kernels}};
  if (problem.bank > 1)
    operands.input.round_stride = problem.bank * std::exchange(operands.input.batch_stride, 0);
  build_with(taps, {std::string(method), parameters}, problem, cpu_device())->run(operands, {});
  std::vector<double> result(output.view().size());
  convert_on_host(output.view(), View(result.data(), output.view().shape()));
  EXPECT_TRUE(output.guards_intact());
  return result;
}

std::vector<double> Trial::run(std::string_view method) const {
  return run(method, planner.solver(method, cpu_device()).recipes(problem, cpu_device()).front().parameters);
}

std::vector<double> Trial::exact() const {
  std::vector<double> sums;
  for (const Window& window : windows_of(*this)) sums.push_back(window.sum);
  return sums;
}

testing::AssertionResult Trial::passes(std::string_view method) const {
  const bool is_wide = problem.sum_type == ElementType::float64;
  const auto accepts = [&](const Window& window, double result) {
    if (!std::isfinite(window.sum)) return std::isnan(window.sum) ? std::isnan(result) : result == window.sum;
    if ((result > 0 && !window.may_be_positive) || (result < 0 && !window.may_be_negative)) return false;
    return std::abs(result - window.sum) <=
           window.norm * std::min((is_wide ? 2e-14 : 1e-5) * std::max(level, window.largest),
                                  (is_wide ? 1e-9 : 1e-3) * window.largest);
  };
  const std::vector<Window> windows = windows_of(*this);
  std::vector<Recipe> recipes = planner.solver(method, cpu_device()).recipes(problem, cpu_device());
  if (recipes.size() > 2) recipes.erase(recipes.begin() + 1, recipes.end() - 1);
  for (const Recipe& recipe : recipes) {
    const std::vector<double> result = run(method, recipe.parameters);
    for (std::size_t index = 0; index < result.size(); ++index) {
      if (accepts(windows[index], result[index])) continue;
      return testing::AssertionFailure()
             << method << testing::PrintToString(recipe.parameters) << " on " << to_string(problem.input)
             << " with " << to_string(problem.kernel) << ": output " << index << " is " << result[index]
             << ", not " << windows[index].sum;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace faltung::test
