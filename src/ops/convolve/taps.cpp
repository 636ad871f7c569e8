#include "ops/convolve/taps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/factors.hpp"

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
  if (norm == 0 || std::abs(sum) * std::round(1 / least_share_of_sum) < norm) {
    reject("{} sums to zero, or to under 1% of the sum of its magnitudes, so it cannot {}",
           name_of_kernel(reduction, index), reduction.is_linear ? "be normalised" : "interpolate over NaN");
  }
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

/// A real kernel gains from that only where a transform wins, since half of the planes' taps are then zeros.
Problem with_parts_as_planes(const Reduction& reduction, Problem problem) {
  constexpr std::int64_t most_direct_taps = 100;
  const bool gains =
      reduction.has_complex_taps || (!problem.is_separable && volume(problem.kernel) > most_direct_taps);
  const bool has_room =
      problem.kernels == 1 && problem.kernel[z_axis] == 1 && problem.fill == 0 && !reduction.folded_into;
  if (!is_complex(reduction.input_type) || problem.output_type != problem.sum_type || !gains || !has_room)
    return problem;
  problem.parts = Parts::as_planes;
  problem.input[z_axis] = problem.kernel[z_axis] = problem.kernels = problem.bank = 2;
  problem.batch *= 2;
  return problem;
}

}  // namespace

Kernels read_taps(const Reduction& reduction, const ConstView& kernel) {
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
  return kernels;
}

Kernels refer_to_taps(const Reduction& reduction, const ConstView& kernel) {
  return {.on_device = arranged_parts(reduction, kernel), .are_to_be_conjugated = reduction.correlates};
}

Kernels adjoint_of(const Reduction& reduction, Kernels kernels) {
  for (ConstView& part : kernels.on_device) part = reversed_from(part, stack_rank(reduction));
  kernels.are_to_be_conjugated = !kernels.are_to_be_conjugated;
  for (std::vector<double>& part : kernels.on_host) {
    const std::int64_t count = std::ssize(part) / std::max<std::int64_t>(reduction.problem.kernels, 1);
    for (auto first = part.begin(); first != part.end(); first += count) std::reverse(first, first + count);
  }
  conjugate(kernels);
  return kernels;
}

Problem problem_with(const Reduction& reduction, const Kernels& kernels) {
  Problem problem = reduction.problem;
  if (element_count(reduction.output_shape) == 0) return problem;
  problem.taps_on_device = !kernels.on_device.empty();
  if (problem.taps_on_device) return with_parts_as_planes(reduction, problem);

  const Taps taps = kernels.on_host.front();
  if (problem.interpolate && std::ranges::any_of(taps, leaves_range_as_a_weight))
    problem.sum_type = ElementType::float64;
  problem.is_separable =
      !reduction.has_complex_taps && is_complex(reduction.input_type) == is_complex(reduction.output_type);
  const std::int64_t count = volume(problem.kernel);
  for (std::int64_t index = 0; index < problem.kernels && problem.is_separable; ++index)
    problem.is_separable = factorise(problem, taps.subspan(index * count, count)).has_value();
  return with_parts_as_planes(reduction, problem);
}

}  // namespace faltung::convolution
