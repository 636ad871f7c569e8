#include "mersenne/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "mersenne/solvers.hpp"
#include "plan/device_choice.hpp"
#include "plan/trial.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/interruption.hpp"
#include "runtime/registry.hpp"

namespace faltung::mersenne {

std::vector<const Solver*> solvers_of(const Device& device) {
  if (device.memory == Memory::host) return {&gmp_solver, &cpu_m31_m61_solver, &cpu_m61_solver};
  return {&gpu_direct_solver, &gpu_m31_m61_solver, &gpu_m61_solver, &gpu_float64_m31_solver};
}

void require_known_method(std::string_view method) {
  constexpr std::array<std::string_view, 6> methods{"auto", "m31-m61", "m61", "float64-m31", "direct", "gmp"};
  if (std::ranges::find(methods, method) == methods.end())
    reject("unknown method '{}'; expected one of {}", method, fmt::join(methods, ", "));
}

namespace {

std::vector<const Solver*> solvers_named(std::string_view method, const Device& device) {
  std::vector<const Solver*> solvers = solvers_of(device);
  if (method != "auto") {
    std::erase_if(solvers, [&](const Solver* each) { return each->method != method; });
  } else if (8 * device.rates.float64_fmas < device.rates.float32_fmas) {
    std::erase(solvers, &gpu_float64_m31_solver);
  }
  return solvers;
}

bool limits_lengths(const Problem& problem) {
  return problem.least_length > 0 || problem.most_length < largest_length;
}

Signature signature_of(const Problem& problem, const Device& device) {
  std::string kind = problem.safety == Safety::guaranteed ? "mersenne guaranteed" : "mersenne statistical";
  if (limits_lengths(problem))
    kind += fmt::format(" at lengths {} to {}", problem.least_length, problem.most_length);
  if (device.memory == Memory::host) kind += fmt::format(" on {} threads", num_threads());
  return {kind, {problem.exponent}};
}

std::vector<double> time_candidates(std::span<const Candidate> candidates, const Problem& problem,
                                    const Device& device) {
  // An engine fuses the end of one squaring with the start of the next, so a trial is a row of them.
  const double least = std::ranges::min(candidates, {}, &Candidate::seconds).seconds;
  const double row = std::floor(std::clamp(0.01 / least, 1.0, 64.0));
  gmp_randclass random(gmp_randinit_default);
  const mpz_class value = random.get_z_bits(problem.exponent);
  std::vector<double> times = time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    const std::shared_ptr engine = build(candidate, problem, device);
    engine->set(0, value);
    return [engine, row] {
      Interruption::poll();
      engine->square(0, static_cast<std::int64_t>(row));
    };
  });
  for (double& seconds : times) seconds /= row;
  return times;
}

[[noreturn]] void refuse(const Problem& problem, const Device& device, std::string_view method) {
  if (solvers_named(method, device).empty())
    fail(ErrorKind::unsupported, "{} has no method {}; use the method auto", device.info.id, method);
  const std::vector<Candidate> at_any_length = enumerate({problem.exponent, problem.safety}, device, method);
  if (!at_any_length.empty()) {
    fail(ErrorKind::unsupported,
         "method {} on {} cannot test M{} at length {}; use one such as {}, or 0 for the fastest", method,
         device.info.id, problem.exponent, problem.least_length,
         std::ranges::min(at_any_length, {}, &Candidate::seconds).parameters.at("length"));
  }
  fail(ErrorKind::unsupported, "method {} on {} cannot run this test of M{}; use another method or device",
       method, device.info.id, problem.exponent);
}

/// Absent if nothing can serve.
std::optional<double> seconds_of_one(const Problem& problem, const Device& device, std::string_view method) {
  const std::vector<Candidate> ranking = rank_candidates(make_search(problem, device, method));
  return ranking.empty() ? std::nullopt : std::optional(ranking.front().seconds);
}

}  // namespace

std::vector<Candidate> enumerate(const Problem& problem, const Device& device, std::string_view method) {
  std::vector<Candidate> candidates;
  for (const Solver* solver : solvers_named(method, device)) {
    for (Recipe& recipe : solver->recipes(problem, device))
      candidates.push_back(
          {std::string(solver->method), std::move(recipe.parameters), recipe.estimated_seconds});
  }
  return candidates;
}

Search make_search(const Problem& problem, const Device& device, std::string_view method) {
  Search search{device, signature_of({problem.exponent, problem.safety}, device),
                [problem, &device, name = std::string(method)](std::span<const std::int64_t> sizes) {
                  // The size may come from a file of wisdom.
                  if (sizes[0] < 2 || sizes[0] > largest_exponent) return std::vector<Candidate>();
                  Problem resized = problem;
                  resized.exponent = sizes[0];
                  return enumerate(resized, device, name);
                },
                [problem, &device](std::span<const Candidate> candidates) {
                  return time_candidates(candidates, problem, device);
                }};
  if (!limits_lengths(problem)) return search;
  // Its times are stored apart, but its estimates learn from those that were taken at any length.
  return {device, signature_of(problem, device),
          [search](std::span<const std::int64_t> sizes) {
            Search resized = search;
            resized.problem.sizes.assign(sizes.begin(), sizes.end());
            std::vector<Candidate> candidates = rank_candidates(resized);
            for (Candidate& each : candidates) each.basis = Basis::estimate;
            return candidates;
          },
          search.time};
}

std::vector<Candidate> rank(const Problem& problem, const Device& device, std::string_view method,
                            Effort effort) {
  require_known_method(method);
  if (enumerate(problem, device, method).empty()) refuse(problem, device, method);
  const Search search = make_search(problem, device, method);
  return effort == Effort::measure ? measure_candidates(search) : rank_candidates(search);
}

Effort effort_for(const Problem& problem, const Device& device, std::string_view method,
                  std::int64_t squarings) {
  // Measuring takes about a hundred squarings and, on a GPU, a dozen compiles. It often gains a tenth.
  constexpr std::int64_t least_squarings = 5000;
  const double least_seconds = device.memory == Memory::host ? 30 : 200;
  const double seconds = seconds_of_one(problem, device, method).value_or(0) * static_cast<double>(squarings);
  return squarings >= least_squarings && seconds >= least_seconds ? Effort::measure : Effort::estimate;
}

const Device& place(const Problem& problem, std::string_view device, std::string_view method,
                    std::int64_t squarings) {
  require_known_method(method);
  constexpr double compile_seconds = 2;
  const auto seconds_on = [&](const Device& each) -> std::optional<double> {
    const std::optional<double> one = seconds_of_one(problem, each, method);
    if (!one) return std::nullopt;
    return *one * static_cast<double>(squarings) + (each.memory == Memory::host ? 0 : compile_seconds);
  };
  // No GPU has this method, so no driver need be loaded.
  const bool is_for_host = method == "gmp" && device == "auto" && device_from_environment() == nullptr;
  const std::string_view named = is_for_host ? "cpu" : device;
  return *choose_device({.operand = "residue", .device = named, .seconds_on = seconds_on}, cpu_device())
              .device;
}

std::unique_ptr<Engine> build(const Candidate& candidate, const Problem& problem, const Device& device) {
  return solvers_named(candidate.method, device).front()->build(problem, candidate.parameters, device);
}

}  // namespace faltung::mersenne
