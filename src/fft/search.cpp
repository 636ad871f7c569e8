#include "fft/search.hpp"

#include <algorithm>
#include <cmath>

#include "fft/reduction.hpp"
#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung::fourier {
namespace {

std::vector<const Solver*> solvers_of(const Device& device) {
  if (device.memory == Memory::host) return {&cpu_solver};
  return {&gpu_solver, &cufft_solver};
}

/// Null if the device has no such method.
const Solver* find_solver(const Device& device, std::string_view method) {
  const std::vector<const Solver*> solvers = solvers_of(device);
  const auto found = std::ranges::find(solvers, method == "auto" ? "native" : method, &Solver::method);
  return found == solvers.end() ? nullptr : *found;
}

/// A letter for each axis: b for a batch, t for a transform, and h for the one that a real transform halves.
std::string roles_of_axes(const Problem& problem) {
  std::string roles(problem.shape.size(), 'b');
  for (const int axis : problem.axes) roles[axis] = 't';
  if (problem.is_real()) roles[problem.axes.back()] = 'h';
  return roles;
}

/// The two directions of a complex transform take the same time, and share their wisdom.
Signature signature_of(const Problem& problem, const Device& device) {
  Signature signature{fmt::format("fft {} to {} with axes {}", name_of(input_type_of(problem)),
                                  name_of(output_type_of(problem)), roles_of_axes(problem)),
                      problem.shape};
  if (device.memory == Memory::host) signature.kind += fmt::format(" on {} threads", num_threads());
  return signature;
}

std::vector<Candidate> enumerate(const Problem& problem, const Device& device, std::string_view method) {
  // The sizes may come from a file of wisdom.
  const auto is_too_long = [&](int axis) { return problem.shape[axis] > longest_axis; };
  if (std::ranges::any_of(problem.axes, is_too_long) || objection_to(method, problem, device)) return {};
  const Solver& solver = *find_solver(device, method);
  std::vector<Candidate> candidates;
  for (Recipe& recipe : solver.recipes(problem, device))
    candidates.push_back(
        {std::string(solver.method), std::move(recipe.parameters), recipe.estimated_seconds});
  return candidates;
}

/// Complex transforms are timed in place, with the scale that keeps their values bounded.
std::vector<double> time_candidates(std::span<const Candidate> candidates, Problem problem,
                                    const Device& device) {
  problem.scale = 1 / std::sqrt(point_count(problem));
  const Buffer source = random_buffer(device, input_type_of(problem), element_count(input_shape_of(problem)));
  const std::int64_t output_bytes =
      element_count(output_shape_of(problem)) * size_of(output_type_of(problem));
  const Buffer target = problem.is_real() ? allocate_on(device, output_bytes) : source;
  const ConstView input(source.address, input_type_of(problem), input_shape_of(problem));
  const View out(target.address, output_type_of(problem), output_shape_of(problem));
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return
        [&, executor = std::shared_ptr(build(candidate, problem, device))] { executor->run(input, out, {}); };
  });
}

}  // namespace

void require_known_method(std::string_view method) {
  if (method != "auto" && method != "native" && method != "cufft")
    reject("unknown method '{}'; expected one of auto, native, cufft", method);
}

std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                        const Device& device) {
  if (problem.real_type == ElementType::float64 && !device.info.has_float64)
    return "the device has no float64; convert the input to float32 or complex64, or use the CPU";
  const Solver* solver = find_solver(device, method);
  if (solver == nullptr) return "it needs an NVIDIA GPU; use the method native";
  return solver->objection == nullptr ? std::nullopt : solver->objection(problem, device);
}

Search make_search(const Problem& problem, const Device& device, std::string_view method) {
  return {device, signature_of(problem, device),
          [problem, &device, name = std::string(method)](std::span<const std::int64_t> sizes) {
            Problem resized = problem;
            resized.shape.assign(sizes.begin(), sizes.end());
            return enumerate(resized, device, name);
          },
          [problem, &device](std::span<const Candidate> candidates) {
            return time_candidates(candidates, problem, device);
          }};
}

std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem, const Device& device) {
  return find_solver(device, candidate.method)->build(problem, candidate.parameters, device);
}

}  // namespace faltung::fourier
