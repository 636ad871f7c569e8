#include "exact/search.hpp"

#include <algorithm>
#include <bit>

#include "exact/range.hpp"
#include "plan/timing.hpp"
#include "plan/trial.hpp"
#include "runtime/registry.hpp"

namespace faltung::exact {

std::vector<const Solver*> solvers_of(const Device& device) {
  if (device.memory == Memory::host) {
    return {
        &gmp_solver, &cpu_direct_solver, &cpu_ntt_solver, &cpu_galois_solver, &cpu_nussbaumer_solver,
    };
  }
  return {
      &gpu_direct_solver,
      &gpu_ntt_solver,
      &gpu_galois_solver,
      &gpu_nussbaumer_solver,
  };
}

namespace {

void require_known_method(std::string_view method, Result result) {
  constexpr std::array<std::string_view, 5> methods{"auto", "direct", "ntt", "galois", "nussbaumer"};
  const bool is_product = result == Result::limbs;
  if (std::ranges::find(methods, method) != methods.end() || (is_product && method == "gmp")) return;
  reject("unknown method '{}'; expected one of auto, {}direct, ntt, galois, nussbaumer", method,
         is_product ? "gmp, " : "");
}

std::vector<const Solver*> solvers_named(std::string_view method, const Device& device) {
  std::vector<const Solver*> solvers = solvers_of(device);
  if (method != "auto") std::erase_if(solvers, [&](const Solver* each) { return each->method != method; });
  return solvers;
}

std::optional<std::string> objection_of(const Solver& solver, const Problem& problem, const Device& device) {
  return solver.objection == nullptr ? std::nullopt : solver.objection(problem, device);
}

std::string kind_of(const Task& task) {
  const Problem& problem = task.problem;
  if (problem.result == Result::limbs) return "product";
  return fmt::format("exact {} of {} and {}{}", name_of(task.mode), faltung::name_of(problem.a.type),
                     faltung::name_of(problem.b.type),
                     problem.result == Result::residues ? fmt::format(" modulo {}", problem.modulus) : "");
}

/// The sizes are each operand's extents and the bits of its largest magnitude.
Signature signature_of(const Task& task, const Device& device) {
  Signature signature{kind_of(task), {}};
  if (device.memory == Memory::host) signature.kind += fmt::format(" on {} threads", num_threads());
  for (const Operand& operand : {task.problem.a, task.problem.b}) {
    signature.sizes.insert(signature.sizes.end(), operand.extents.begin(), operand.extents.end());
    signature.sizes.push_back(static_cast<std::int64_t>(std::bit_width(operand.largest)));
  }
  return signature;
}

/// Nothing for sizes that no caller could have posed. They may come from a file of wisdom.
std::optional<Problem> resized(Task task, std::span<const std::int64_t> sizes) {
  Problem& problem = task.problem;
  for (Operand* operand : {&problem.a, &problem.b}) {
    std::ranges::copy(sizes.first(3), operand->extents.begin());
    const std::int64_t bits = sizes[3];
    sizes = sizes.subspan(4);
    const Extents& extents = operand->extents;
    if (bits > 8 * size_of(operand->type) && problem.result == Result::integers) return std::nullopt;
    if (problem.result == Result::limbs && extents != Extents{1, 1, extents[2] / 2 * 2}) return std::nullopt;
    if (problem.result == Result::integers &&
        bits != static_cast<std::int64_t>(std::bit_width(operand->largest)))
      operand->largest = std::min(~std::uint64_t{0} >> (64 - bits), range_of(operand->type).largest);
  }
  return place_output(task) ? std::optional(problem) : std::nullopt;
}

std::vector<double> time_candidates(std::span<const Candidate> candidates, const Problem& problem,
                                    const Device& device) {
  const Buffer a = random_buffer(device, problem.a.type, volume(problem.a.extents));
  const Buffer b = random_buffer(device, problem.b.type, volume(problem.b.extents));
  const Buffer out =
      allocate_on(device, problem.result == Result::limbs ? a.bytes + b.bytes : 8 * volume(problem.output));
  return time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    return [&, executor = std::shared_ptr(build(candidate, problem, device))] {
      executor->hold(b.address, {});
      static_cast<void>(executor->run(a.address, out.address, {}));
    };
  });
}

}  // namespace

std::optional<std::string> objection_to(std::string_view method, const Problem& problem,
                                        const Device& device) {
  std::optional<std::string> objection =
      method == "gmp" ? "GMP runs on the CPU; use the method auto" : "the device has no such method";
  for (const Solver* solver : solvers_named(method, device)) {
    objection = objection_of(*solver, problem, device);
    if (!objection) break;
  }
  return objection;
}

std::vector<Candidate> enumerate(const Problem& problem, const Device& device, std::string_view method) {
  std::vector<Candidate> candidates;
  for (const Solver* solver : solvers_named(method, device)) {
    if (objection_of(*solver, problem, device)) continue;
    for (Recipe& recipe : solver->recipes(problem, device))
      candidates.push_back(
          {std::string(solver->method), std::move(recipe.parameters), recipe.estimated_seconds});
  }
  return candidates;
}

Search make_search(const Task& task, const Device& device, std::string_view method) {
  return {device, signature_of(task, device),
          [task, &device, name = std::string(method)](std::span<const std::int64_t> sizes) {
            const std::optional<Problem> problem = resized(task, sizes);
            return problem ? enumerate(*problem, device, name) : std::vector<Candidate>();
          },
          [task, &device](std::span<const Candidate> candidates) {
            return time_candidates(candidates, task.problem, device);
          }};
}

std::vector<Candidate> rank(const Task& task, const Device& device, std::string_view method, Effort effort) {
  if (const auto objection = objection_to(method, task.problem, device))
    fail(ErrorKind::unsupported, "method {} cannot serve on {}: {}", method, device.info.id, *objection);
  const Search search = make_search(task, device, method);
  return effort == Effort::measure ? measure_candidates(search) : rank_candidates(search);
}

DeviceChoice place(const Task& task, std::string_view method, Job job, const Device& home) {
  require_known_method(method, task.problem.result);
  // No GPU has this method, so no driver need be loaded.
  const bool is_free = job.device == "auto" && home.memory == Memory::host;
  if (method == "gmp" && is_free && device_from_environment() == nullptr) job.device = "cpu";
  job.seconds_on = [&](const Device& device) -> std::optional<double> {
    if (objection_to(method, task.problem, device)) return std::nullopt;
    return rank_candidates(make_search(task, device, method)).front().seconds;
  };
  return choose_device(job, home);
}

std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem, const Device& device) {
  return solvers_named(candidate.method, device).front()->build(problem, candidate.parameters, device);
}

}  // namespace faltung::exact
