#include <array>
#include <cmath>

#include "ops/convolve/cpu/complex_fft.hpp"
#include "ops/convolve/factors.hpp"
#include "ops/convolve/known_answer.hpp"
#include "ops/convolve/terms.hpp"
#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {
namespace {

constexpr auto methods = std::to_array<Planner::Method>({
    {"direct", with_terms<cpu::solver<"direct">>, with_terms<gpu::solver<"direct">>},
    {"texture", nullptr, with_terms<gpu::solver<"texture">>},
    {"tensor", nullptr, with_terms<gpu::solver<"tensor">>},
    {"tile-fft", nullptr, with_terms<gpu::solver<"tile-fft">>},
    {"fft", with_terms<cpu::solver<"fft">, cpu::needs_terms>, gpu::solver<"fft">},
    {"separable", cpu::solver<"separable">, gpu::solver<"separable">},
});

/// Boundary, fill and origin bear little on the times of large images, so problems that differ only in those
/// share their wisdom.
Signature signature(const Problem& problem) {
  Signature signature{fmt::format("convolve {} to {} in {}", name_of(problem.input_type),
                                  name_of(problem.output_type), name_of(problem.sum_type)),
                      {problem.batch}};
  for (const Triple& extents : {problem.output, problem.kernel})
    signature.sizes.insert(signature.sizes.end(), extents.begin(), extents.end());
  return signature;
}

/// A stack is timed for itself, but its estimates learn from the times of single kernels.
std::string restriction(const Problem& problem) {
  if (problem.parts == Parts::as_planes) return " as complex";
  std::string layout = problem.channels == 1 ? "" : fmt::format(" with {} channels", problem.channels);
  if (is_pair(problem)) layout = " with complex taps";
  if (problem.kernels == 1) return layout;
  return fmt::format("{} by {} kernels in banks of {}", layout, problem.kernels, problem.bank);
}

std::optional<Problem> resized(Problem problem, std::span<const std::int64_t> sizes) {
  const Triple output{sizes[1], sizes[2], sizes[3]};
  const Triple kernel{sizes[4], sizes[5], sizes[6]};
  if (std::tuple(problem.batch, problem.output, problem.kernel) == std::tuple(sizes[0], output, kernel))
    return problem;
  // Further away, another problem's times mislead more than they correct the estimates.
  constexpr double most_octaves = 1.5;
  double octaves = 0;
  const Signature given = signature(problem);
  for (std::size_t index = 0; const std::int64_t own : given.sizes)
    octaves += std::abs(std::log2(static_cast<double>(sizes[index++]) / static_cast<double>(own)));
  if (!(octaves <= most_octaves)) return std::nullopt;
  if (problem.batch != sizes[0]) problem.channels = 1;
  problem.batch = sizes[0];
  problem.kernels = problem.bank = 1;
  problem.parts = Parts::real;
  problem.taps_on_device = false;
  problem.input = problem.output = output;
  problem.kernel = kernel;
  problem.is_separable = problem.is_box = problem.is_only_factors = false;
  problem.lead = {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2};
  return problem;
}

std::vector<double> time(std::span<const Candidate> candidates, const Problem& given, const Device& device) {
  Problem problem = given;
  problem.combination = {};  // It costs every method about the same, and is no part of the signature.
  const std::int64_t parts = is_pair(problem) ? 2 : 1;
  const Buffer input =
      random_buffer(device, problem.input_type, parts * problem.batch / problem.bank * volume(problem.input));
  const Buffer output =
      allocate_on(device, parts * problem.batch * volume(problem.output) * size_of(problem.output_type));
  Operands operands{dense_operand(input.address, problem.input, problem.input_type),
                    dense_operand(output.address, problem.output, problem.output_type),
                    problem.batch,
                    {.count = problem.bank > 1 ? problem.bank : problem.kernels}};
  for (Operand* operand : {&operands.input, &operands.output}) {
    operand->batch_stride *= parts;
    for (std::int64_t& stride : operand->strides) stride *= parts;
  }
  if (problem.bank > 1) std::swap(operands.input.batch_stride, operands.input.round_stride);
  if (problem.parts == Parts::as_planes) {
    const auto interleave = [](Operand& operand, std::int64_t size) {
      operand.strides = {size, 2 * operand.strides[y_axis], 2 * size};
    };
    interleave(operands.input, size_of(problem.input_type));
    interleave(operands.output, size_of(problem.output_type));
    operands.output.round_stride = 2 * (operands.output.batch_stride - size_of(problem.output_type));
    operands.output.batch_stride = size_of(problem.output_type);
  }
  if (problem.channels > 1) {
    if (problem.kernels == 1) operands.batch = problem.channels;
    for (Operand* operand : {&operands.input, &operands.output}) {
      operand->round_stride =
          problem.kernels > 1 ? problem.channels * (operand->batch_stride - operand->strides[x_axis]) : 0;
      operand->batch_stride = operand->strides[x_axis];
      for (std::int64_t& stride : operand->strides) stride *= problem.channels;
    }
  }
  const std::vector<double> taps(problem.kernels * volume(extents_of_taps(problem)), 1);
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return [&, executor = std::shared_ptr(build_with(taps, candidate, problem, device))] {
      for (std::int64_t item = 0; item < problem.batch; item += operands.batch) executor->run(operands, {});
    };
  });
}

Objection objection(const Problem& problem, const Device& device) {
  if (problem.sum_type == ElementType::float64 && !device.info.has_float64)
    return "the device has no float64";
  // The other methods fall back on direct sums.
  if (device.memory != Memory::host && !problem.is_only_factors &&
      gpu::solver<"direct">().recipes(problem, device).empty()) {
    return fmt::format("its groups, of at most {} threads and {} bytes of shared memory, are too small",
                       device.limits.group_size, device.limits.shared_bytes);
  }
  return std::nullopt;
}

KernelFamily family(const Problem& problem) {
  return problem.sum_type == ElementType::float64 ? float64_family : float32_family;
}

}  // namespace

const Planner planner{methods, signature, resized, time, objection, restriction, family};

std::unique_ptr<Executor> build_with(Taps taps, const Candidate& candidate, const Problem& problem,
                                     const Device& device) {
  std::unique_ptr<Executor> executor = planner.build(candidate, problem, device);
  TapStack stack(problem, device);
  stack.assign(problem.is_separable ? factorise(problem, taps) : std::vector<Factors>(), taps);
  executor->set_taps(stack, {});
  if (device.memory != Memory::host) as_accelerator(device).synchronize({});
  return executor;
}

}  // namespace faltung::convolution
