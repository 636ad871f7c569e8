#include "ops/mersenne/square/methods.hpp"

#include <array>
#include <cmath>

#include "ops/mersenne/square/known_answer.hpp"
#include "plan/float64_rate.hpp"
#include "plan/trial.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::mersenne {
namespace {

bool has_fast_float64(const Device& device) { return 8 * float64_rate(device) >= device.rates.float32_fmas; }

constexpr auto methods = std::to_array<Planner::Method>({
    {"m31-m61", cpu::solver<"m31-m61">, gpu::solver<"m31-m61">},
    {"m61", cpu::solver<"m61">, gpu::solver<"m61">},
    {"float64-m31", nullptr, gpu::solver<"float64-m31">, has_fast_float64},
    {"direct", nullptr, gpu::solver<"direct">},
    {"gmp", cpu::solver<"gmp">, nullptr},
});

Signature signature(const Problem& problem) {
  return {problem.safety == Safety::guaranteed ? "mersenne guaranteed" : "mersenne statistical",
          {problem.exponent}};
}

std::string restriction(const Problem& problem) {
  if (problem.least_length <= 0 && problem.most_length >= largest_length) return "";
  return fmt::format(" at lengths {} to {}", problem.least_length, problem.most_length);
}

std::optional<Problem> resized(Problem problem, std::span<const std::int64_t> sizes) {
  problem.exponent = sizes[0];
  return sizes[0] < 2 || sizes[0] > largest_exponent ? std::nullopt : std::optional(problem);
}

std::vector<double> time(std::span<const Candidate> candidates, const Problem& problem,
                         const Device& device) {
  // An engine fuses the end of one squaring with the start of the next, so a trial is a row of them.
  const double least = std::ranges::min(candidates, {}, &Candidate::seconds).seconds;
  const double row = std::floor(std::clamp(0.01 / least, 1.0, 64.0));
  gmp_randclass random(gmp_randinit_default);
  const mpz_class value = random.get_z_bits(problem.exponent);
  std::vector<double> times = time_trials(device, candidates, [&](const Candidate& candidate) -> Trial {
    const std::shared_ptr engine = planner.build(candidate, problem, device);
    engine->set(0, value);
    return [engine, row] {
      Interruption::poll();
      engine->square(0, static_cast<std::int64_t>(row));
    };
  });
  for (double& seconds : times) seconds /= row;
  return times;
}

KernelFamily family(const Problem& /*problem*/) { return squaring_family; }

}  // namespace

const Planner planner{methods, signature, resized, time, nullptr, restriction, family};

std::vector<Candidate> rank(const Problem& problem, const Device& device, std::string_view method,
                            Effort effort) {
  if (planner.enumerate(problem, device, method).empty()) {
    const std::vector<Candidate> at_any_length =
        planner.enumerate({problem.exponent, problem.safety}, device, method);
    if (!at_any_length.empty()) {
      fail(ErrorKind::unsupported,
           "method {} on {} cannot test M{} at length {}; use one such as {}, or 0 for the fastest", method,
           device.info.id, problem.exponent, problem.least_length,
           std::ranges::min(at_any_length, {}, &Candidate::seconds).parameters.at("length"));
    }
  }
  return planner.rank(problem, device, method, effort);
}

Effort effort_for(const Problem& problem, const Device& device, std::string_view method,
                  std::int64_t squarings) {
  // Measuring takes about a hundred squarings and, on a GPU, a dozen compiles. It often gains a tenth.
  constexpr std::int64_t least_squarings = 5000;
  const double least_seconds = device.memory == Memory::host ? 30 : 200;
  const double seconds =
      planner.seconds_on(problem, device, method).value_or(0) * static_cast<double>(squarings);
  return squarings >= least_squarings && seconds >= least_seconds ? Effort::measure : Effort::estimate;
}

const Device& place(const Problem& problem, std::string_view device, std::string_view method,
                    std::int64_t squarings) {
  const Job job{
      .operand = "residue", .device = device, .steps = static_cast<double>(squarings), .compile_seconds = 2};
  return *planner.place(problem, method, job, cpu_device()).device;
}

}  // namespace faltung::mersenne
