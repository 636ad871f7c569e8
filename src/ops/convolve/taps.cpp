#include "ops/convolve/taps.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/factors.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::convolution {
namespace {

ConstView reversed_from(const ConstView& view, std::size_t first_axis) {
  Address address = view.address();
  Strides strides = view.strides();
  for (std::size_t axis = first_axis; axis < view.rank(); ++axis) {
    address.offset += (view.shape()[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  return {address, view.type(), view.shape(), strides};
}

std::size_t stack_rank(const Reduction& reduction) {
  return reduction.kernel_shape.size() - reduction.filtered_axes.size();
}

std::vector<ConstView> arranged_parts(const Reduction& reduction, const ConstView& kernel) {
  const ConstView turned = transposed(kernel, reduction.kernel_order);
  const ConstView whole = reduction.correlates ? turned : reversed_from(turned, stack_rank(reduction));
  const ElementType type = real_part_of(kernel.type());
  std::vector<ConstView> parts{{whole.address(), type, whole.shape(), whole.strides()}};
  if (is_complex(kernel.type()))
    parts.emplace_back(advanced(whole.address(), size_of(type)), type, whole.shape(), whole.strides());
  return parts;
}

std::string name_of_kernel(const Reduction& reduction, std::int64_t index) {
  return stack_rank(reduction) == 0 ? "the kernel" : fmt::format("kernel {} of the stack", index);
}

/// Long, because the sum of finite taps may pass the range of a double.
using Sum = std::complex<long double>;

void require_sum(const Reduction& reduction, std::int64_t index, long double sum, long double norm) {
  if (norm == 0 || std::abs(sum) * std::round(1 / least_share_of_sum) < norm) {
    reject("{} sums to zero, or to under 1% of the sum of its magnitudes, so it cannot {}",
           name_of_kernel(reduction, index), reduction.is_linear ? "be normalised" : "interpolate over NaN");
  }
}

/// Checks the sum of one kernel, and may divide by it. `imaginary` is empty for a real one.
void weigh(const Reduction& reduction, std::int64_t index, std::span<double> real,
           std::span<double> imaginary) {
  long double real_sum = 0;
  long double imaginary_sum = 0;
  long double norm = 0;
  for (std::size_t tap = 0; tap < real.size(); ++tap) {
    real_sum += real[tap];
    if (!imaginary.empty()) imaginary_sum += imaginary[tap];
    norm += imaginary.empty() ? std::abs(real[tap]) : std::abs(Sum(real[tap], imaginary[tap]));
  }
  const Sum sum(real_sum, imaginary_sum);
  require_sum(reduction, index, std::abs(sum), norm);
  if (!reduction.normalizes) return;
  const Sum scale = 1.0L / sum;
  if (imaginary.empty()) {
    for (double& tap : real) tap = static_cast<double>(tap * scale.real());
  }
  for (std::size_t tap = 0; tap < imaginary.size(); ++tap) {
    const Sum scaled = Sum(real[tap], imaginary[tap]) * scale;
    real[tap] = static_cast<double>(scaled.real());
    imaginary[tap] = static_cast<double>(scaled.imag());
  }
}

/// The first tap whose magnitude is not within `limit`.
std::optional<double> first_beyond(const Kernels& kernels, double limit) {
  for (const std::vector<double>& part : kernels.on_host) {
    const auto found = std::ranges::find_if(part, [&](double tap) { return !(std::abs(tap) <= limit); });
    if (found != part.end()) return *found;
  }
  return std::nullopt;
}

void conjugate(Kernels& kernels) {
  if (kernels.on_host.size() < 2) return;
  for (double& tap : kernels.on_host.back()) tap = -tap;
}

/// Weights are sums of taps, which must stay in float32's range: in a wide gap only the smallest may be left,
/// and elsewhere up to 2^28 add up.
bool leaves_range_as_a_weight(double tap) {
  return tap != 0 && (std::abs(tap) < 0x1p-80 || std::abs(tap) > 0x1p80);
}

bool has_equal_taps(Taps line) {
  return line.front() != 0 && std::ranges::adjacent_find(line, std::not_equal_to{}) == line.end();
}

/// Short boxes gain nothing from being known, and so need no plan of their own.
bool are_long_boxes(const Problem& problem, const Kernels& kernels) {
  constexpr std::int64_t shortest = 12;
  if (std::ranges::max(problem.kernel) < shortest) return false;
  if (!kernels.factors.empty()) {
    return std::ranges::all_of(
        kernels.factors, [](const Factors& lines) { return std::ranges::all_of(lines, has_equal_taps); });
  }
  return std::ranges::count(problem.kernel, 1) == 2 && kernels.on_host.size() == 1 &&
         has_equal_taps(kernels.on_host.front());
}

/// The form in which solvers see a complex image. Where none fits, each real convolution is a problem by
/// itself.
Problem with_parts(const Reduction& reduction, Problem problem) {
  if (!is_complex(reduction.input_type) || problem.output_type != problem.sum_type || reduction.folded_into)
    return problem;
  // A real kernel counts as complex only where a transform wins, since half of its taps are then zeros.
  const bool is_flat = problem.kernel[z_axis] == 1;
  const std::int64_t most_direct_taps = is_flat ? 100 : 300;
  const bool gains =
      reduction.has_complex_taps || (!problem.is_separable && volume(problem.kernel) > most_direct_taps);
  const bool treats_parts_alike = problem.kernels == 1 && problem.fill == 0;
  if (gains && treats_parts_alike && is_flat) {
    problem.parts = Parts::as_planes;
    problem.input[z_axis] = problem.kernel[z_axis] = problem.kernels = problem.bank = 2;
    problem.batch *= 2;
  } else if (reduction.has_complex_taps || (gains && treats_parts_alike)) {
    problem.parts = Parts::as_pair;
  } else if (treats_parts_alike && (problem.batch == 1 || volume(problem.output) >= fewest_channel_pixels)) {
    problem.channels = 2;
    problem.batch *= 2;
  }
  return problem;
}

/// The least magnitude of a tap that is not zero, and the greatest.
std::array<double, 2> extreme_taps(const Factors& factors) {
  std::array<double, 2> extremes{1, 1};
  for (const std::vector<double>& line : factors) {
    double least = std::numeric_limits<double>::max();
    double greatest = 0;
    for (const double tap : line) {
      if (tap != 0) least = std::min(least, std::abs(tap));
      greatest = std::max(greatest, std::abs(tap));
    }
    extremes = {std::max(extremes[0] * least, std::numeric_limits<double>::min()), extremes[1] * greatest};
  }
  return extremes;
}

Problem with_wide_enough_sums(Problem problem, const Kernels& kernels) {
  if (!problem.interpolate) return problem;
  const bool leaves_range =
      kernels.on_host.empty()
          ? std::ranges::any_of(extreme_taps(kernels.factors.front()), leaves_range_as_a_weight)
          : std::ranges::any_of(kernels.on_host.front(), leaves_range_as_a_weight);
  if (leaves_range) problem.sum_type = ElementType::float64;
  return problem;
}

bool may_separate(const Reduction& reduction) {
  return !reduction.has_complex_taps &&
         is_complex(reduction.input_type) == is_complex(reduction.output_type) &&
         std::ranges::count(reduction.problem.kernel, 1) <= 1;
}

/// None if the separable method cannot take them.
std::optional<Factors> factors_of(const Reduction& reduction, const kernels::Lines& lines) {
  Factors factors{{{1}, {1}, {1}}};
  long double sum = 1;
  long double norm = 1;
  long double gain = 1;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::vector<double>& line = lines[index];
    sum *= std::accumulate(line.begin(), line.end(), 0.0L);
    norm *= one_norm(line);
    const auto slot = std::ranges::find(reduction.image_axes, reduction.filtered_axes[index]) -
                      reduction.image_axes.begin();
    if (slot == std::ssize(factors)) {
      gain *= line.front();
    } else {
      factors.at(slot) = line;
      if (!reduction.correlates) std::ranges::reverse(factors.at(slot));
    }
  }
  if (reduction.needs_sums()) require_sum(reduction, 0, sum, norm);
  const long double divisor = reduction.normalizes ? sum : 1;
  const bool is_wide = reduction.problem.sum_type == ElementType::float64;
  const double largest = is_wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  if (!may_separate(reduction) || norm / std::abs(divisor) > largest / 2) return std::nullopt;
  return balanced(std::move(factors), gain / divisor);
}

/// Whether the dense methods may compete for lines, which costs some 40 bytes a tap. Interpolation also holds
/// several windows for each thread.
bool is_cheap_to_expand(const Problem& problem) {
  constexpr std::int64_t always = 1 << 16;
  constexpr std::int64_t at_most = 1 << 22;
  const std::int64_t taps = volume(problem.kernel);
  return taps <= always || (!problem.interpolate && taps <= std::min(at_most, volume(problem.output) / 4));
}

Kernels read_listed_taps(const Reduction& reduction, const ConstView& kernel) {
  kernels::require_few_enough_taps(kernel.shape());
  Kernels kernels;
  kernels.on_host.assign(reduction.has_complex_taps ? 2 : 1, std::vector<double>(kernel.size()));
  if (kernel.size() == 0) return kernels;
  auto part = kernels.on_host.begin();
  for (const ConstView& source : arranged_parts(reduction, kernel))
    convert_on_host(source, View((part++)->data(), source.shape()));
  if (const auto tap = first_beyond(kernels, std::numeric_limits<double>::max()))
    reject("the kernel holds {}; every tap must be finite", *tap);

  const std::int64_t count = kernel.size() / reduction.problem.kernels;
  for (std::int64_t index = 0; index < reduction.problem.kernels && reduction.needs_sums(); ++index) {
    const auto of = [&](std::vector<double>& taps) { return std::span(taps).subspan(index * count, count); };
    weigh(reduction, index, of(kernels.on_host.front()),
          reduction.has_complex_taps ? of(kernels.on_host.back()) : std::span<double>());
  }
  if (reduction.problem.sum_type == ElementType::float32) {
    if (const auto tap = first_beyond(kernels, std::numeric_limits<float>::max()))
      reject("the kernel holds {}, which is not finite in float32; ask for a float64 result", *tap);
  }
  if (reduction.correlates) conjugate(kernels);
  if (may_separate(reduction))
    kernels.factors = factorise(with_wide_enough_sums(reduction.problem, kernels), kernels.on_host.front());
  return kernels;
}

}  // namespace

Kernels read_taps(const Reduction& reduction, const GivenKernel& kernel) {
  if (kernel.lines() == nullptr) return read_listed_taps(reduction, kernel);
  std::optional<Factors> factors = factors_of(reduction, *kernel.lines());
  if (element_count(reduction.output_shape) == 0) return {};
  if (!factors) return read_listed_taps(reduction, kernels::expanded(*kernel.lines()));
  if (reduction.names_dense_method) kernels::require_few_enough_taps(kernel.shape());
  return {.factors = {*std::move(factors)}};
}

Kernels refer_to_taps(const Reduction& reduction, const ConstView& kernel) {
  kernels::require_few_enough_taps(kernel.shape());
  return {.on_device = arranged_parts(reduction, kernel), .are_to_be_conjugated = reduction.correlates};
}

Kernels adjoint_of(const Reduction& reduction, Kernels kernels) {
  for (ConstView& part : kernels.on_device) part = reversed_from(part, stack_rank(reduction));
  kernels.are_to_be_conjugated = !kernels.are_to_be_conjugated;
  for (std::vector<double>& part : kernels.on_host) {
    const std::int64_t count = std::ssize(part) / std::max<std::int64_t>(reduction.problem.kernels, 1);
    for (auto first = part.begin(); first != part.end(); first += count) std::reverse(first, first + count);
  }
  for (Factors& factors : kernels.factors) std::ranges::for_each(factors, std::ranges::reverse);
  conjugate(kernels);
  return kernels;
}

Problem problem_with(const Reduction& reduction, const Kernels& kernels) {
  Problem problem = reduction.problem;
  if (element_count(reduction.output_shape) == 0) return problem;
  problem.taps_on_device = !kernels.on_device.empty();
  if (problem.taps_on_device) return with_parts(reduction, problem);

  problem = with_wide_enough_sums(problem, kernels);
  problem.is_separable = !kernels.factors.empty();
  problem.is_box = are_long_boxes(problem, kernels);
  problem.is_only_factors =
      kernels.on_host.empty() && !reduction.names_dense_method && !is_cheap_to_expand(problem);
  return with_parts(reduction, problem);
}

}  // namespace faltung::convolution
