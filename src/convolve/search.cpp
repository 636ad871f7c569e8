#include "convolve/search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

constexpr std::array cpu_solvers{&cpu_direct_solver, &cpu_fft_solver, &separable_solver};
constexpr std::array gpu_solvers{&direct_solver, &texture_solver, &tile_fft_solver, &fft_solver,
                                 &separable_solver};

const Solver* find_solver(std::span<const Solver* const> solvers, std::string_view method) {
  const auto found = std::ranges::find(solvers, method, &Solver::method);
  return found == solvers.end() ? nullptr : *found;
}

std::string list_methods(std::span<const Solver* const> solvers) {
  std::string text = "auto";
  for (const Solver* solver : solvers) text += fmt::format(", {}", solver->method);
  return text;
}

/// Boundary, fill and origin hardly bear on time, so problems that differ only in those share their wisdom.
Signature signature_of(const Problem& problem, const Device& device) {
  Signature signature{fmt::format("convolve {} to {} in {}", name_of(problem.input_type),
                                  name_of(problem.output_type), name_of(problem.sum_type)),
                      {problem.batch}};
  if (device.memory == Memory::host) signature.kind += fmt::format(" on {} threads", num_threads());
  for (const Triple& extents : {problem.output, problem.kernel}) {
    signature.sizes.insert(signature.sizes.end(), extents.begin(), extents.end());
  }
  return signature;
}

Problem resized(Problem problem, std::span<const std::int64_t> sizes) {
  const Triple output{sizes[1], sizes[2], sizes[3]};
  const Triple kernel{sizes[4], sizes[5], sizes[6]};
  if (std::tuple(problem.batch, problem.output, problem.kernel) == std::tuple(sizes[0], output, kernel))
    return problem;
  problem.batch = sizes[0];
  problem.input = problem.output = output;
  problem.kernel = kernel;
  problem.is_separable = false;
  problem.lead = {kernel[0] / 2, kernel[1] / 2, kernel[2] / 2};
  return problem;
}

std::vector<Candidate> enumerate(const Problem& problem, const Device& device, std::string_view method) {
  std::vector<Candidate> candidates;
  for (const Solver* solver : solvers_of(device)) {
    if ((method != "auto" && method != solver->method) || objection_to(solver->method, problem, device))
      continue;
    for (Recipe& recipe : solver->recipes(problem, device)) {
      // The passes of a separable kernel have been ranked, and so calibrated, already.
      candidates.push_back({std::string(solver->method), std::move(recipe.parameters),
                            recipe.estimated_seconds,
                            solver == &separable_solver ? Basis::tuning : Basis::estimate});
    }
  }
  return candidates;
}

std::vector<double> time_candidates(std::span<const Candidate> candidates, const Problem& problem, Taps taps,
                                    const Device& device) {
  const Buffer input = random_buffer(device, problem.input_type, problem.batch * volume(problem.input));
  const Buffer output =
      allocate_on(device, problem.batch * volume(problem.output) * size_of(problem.output_type));
  const Operands operands{dense_operand(input.address, problem.input, problem.input_type),
                          dense_operand(output.address, problem.output, problem.output_type), problem.batch};
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return [&, executor = std::shared_ptr(build(candidate, problem, taps, device))] {
      executor->run(operands, {});
    };
  });
}

}  // namespace

std::span<const Solver* const> solvers_of(const Device& device) {
  if (device.memory == Memory::host) return cpu_solvers;
  return gpu_solvers;
}

void require_known_method(std::string_view method) {
  if (method != "auto" && find_solver(gpu_solvers, method) == nullptr) {
    reject("unknown method '{}'; expected one of {}", method, list_methods(gpu_solvers));
  }
}

std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                        const Device& device) {
  if (problem.sum_type == ElementType::float64 && !device.info.has_float64)
    return "the device has no float64";
  if (device.memory != Memory::host && direct_solver.recipes(problem, device).empty()) {
    return fmt::format("its groups, of at most {} threads and {} bytes of shared memory, are too small",
                       device.limits.group_size, device.limits.shared_bytes);
  }
  if (method == "auto") return objection_to("direct", problem, device);
  const Solver* solver = find_solver(solvers_of(device), method);
  if (solver == nullptr) return "its methods are " + list_methods(solvers_of(device));
  return solver->objection == nullptr ? std::nullopt : solver->objection(problem, device);
}

void require_no_objection(std::string_view method, const Problem& problem, const Device& device) {
  if (const auto objection = objection_to(method, problem, device)) {
    fail(ErrorKind::unsupported, "method {} cannot serve on {}: {}", method, device.info.id, *objection);
  }
}

Search make_search(const Problem& problem, Taps taps, const Device& device, std::string_view method) {
  return {device, signature_of(problem, device),
          [problem, &device, name = std::string(method)](std::span<const std::int64_t> sizes) {
            return enumerate(resized(problem, sizes), device, name);
          },
          [problem, taps, &device](std::span<const Candidate> candidates) {
            return time_candidates(candidates, problem, taps, device);
          }};
}

std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem, Taps taps,
                                const Device& device) {
  return find_solver(solvers_of(device), candidate.method)
      ->build(problem, taps, candidate.parameters, device);
}

}  // namespace faltung
