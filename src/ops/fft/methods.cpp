#include <array>
#include <cmath>

#include "ops/fft/known_answer.hpp"
#include "ops/fft/reduction.hpp"
#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung::fourier {
namespace {

constexpr auto methods = std::to_array<Planner::Method>({
    {"native", cpu::solver<"native">, gpu::solver<"native">},
    {"cufft", nullptr, cufft::solver<"cufft">, [](const Device&) { return false; }},
});

/// A letter for each axis: b for a batch, t for a transform, and h for the one that a real transform halves.
std::string roles_of_axes(const Problem& problem) {
  std::string roles(problem.shape.size(), 'b');
  for (const int axis : problem.axes) roles[axis] = 't';
  if (problem.is_real()) roles[problem.axes.back()] = 'h';
  return roles;
}

/// The two directions of a complex transform take the same time, and share their wisdom.
Signature signature(const Problem& problem) {
  return {fmt::format("fft {} to {} with axes {}", name_of(input_type_of(problem)),
                      name_of(output_type_of(problem)), roles_of_axes(problem)),
          problem.shape};
}

std::optional<Problem> resized(Problem problem, std::span<const std::int64_t> sizes) {
  problem.shape.assign(sizes.begin(), sizes.end());
  const auto is_too_long = [&](int axis) { return problem.shape[axis] > longest_axis; };
  return std::ranges::any_of(problem.axes, is_too_long) ? std::nullopt : std::optional(problem);
}

/// Complex transforms are timed in place, with the scale that keeps their values bounded.
std::vector<double> time(std::span<const Candidate> candidates, const Problem& given, const Device& device) {
  Problem problem = given;
  problem.scale = 1 / std::sqrt(point_count(problem));
  const Buffer source = random_buffer(device, input_type_of(problem), element_count(input_shape_of(problem)));
  const std::int64_t output_bytes =
      element_count(output_shape_of(problem)) * size_of(output_type_of(problem));
  const Buffer target = problem.is_real() ? allocate_on(device, output_bytes) : source;
  const ConstView input(source.address, input_type_of(problem), input_shape_of(problem));
  const View out(target.address, output_type_of(problem), output_shape_of(problem));
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return [&, executor = std::shared_ptr(planner.build(candidate, problem, device))] {
      executor->run(input, out, {});
    };
  });
}

Objection objection(const Problem& problem, const Device& device) {
  if (problem.real_type == ElementType::float32 || device.info.has_float64) return std::nullopt;
  return "the device has no float64; convert the input to float32 or complex64, or use the CPU";
}

KernelFamily family(const Problem& problem) {
  return problem.real_type == ElementType::float64 ? float64_family : float32_family;
}

}  // namespace

const Planner planner{methods, signature, resized, time, objection, nullptr, family};

}  // namespace faltung::fourier
