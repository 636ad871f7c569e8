#include "ops/fft/gpu/radices.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "core/arithmetic.hpp"

namespace faltung::fourier::gpu {
namespace {

constexpr std::size_t most_stages = 5;
constexpr double exchange_operations = 14;  // Empirical, for each point.
constexpr std::array<std::int64_t, 6> primes{2, 3, 5, 7, 11, 13};
/// A power of two times an odd number of up to 13, as kernels/thread/dft.cl needs.
constexpr std::array<std::int64_t, 21> radices{32, 28, 26, 24, 22, 20, 18, 16, 14, 13, 12,
                                               11, 10, 9,  8,  7,  6,  5,  4,  3,  2};

/// For each point: the power of two, the odd part, and the twiddle.
double operations_of(std::int64_t radix) {
  const std::int64_t even = radix & -radix;
  const auto odd = static_cast<double>(radix / even);  // NOLINT(bugprone-integer-division)
  return 2.4 * ceil_log2(even) + (odd - 1) * (odd + 4) / odd + 4;
}

/// Gives the stages to so many threads.
void share(Radices& shared, std::int64_t threads, std::int64_t length) {
  shared.threads = threads;
  shared.values = 1;
  shared.operations = 0;
  for (const std::int64_t radix : shared.stages) {
    const std::int64_t values = radix * ceil_div(length / radix, threads);
    shared.values = std::max(shared.values, values);
    shared.operations +=
        operations_of(radix) * static_cast<double>(values * threads) / static_cast<double>(length);
  }
}

/// An exchange weighs more than its instructions, threads with few values hide little latency, and a row with
/// few threads is read in short runs.
double cost_of(const Radices& choice, std::int64_t most_values, bool is_row) {
  // Empirical, in operations for each point.
  constexpr double few_values = 4;
  constexpr double runs_of_one = 48;
  constexpr std::int64_t long_run = 16;  // 128 bytes of complex64.
  const double short_runs =
      is_row && choice.threads < long_run ? runs_of_one / static_cast<double>(choice.threads) : 0;
  return choice.operations + short_runs + exchange_operations * static_cast<double>(choice.stages.size()) +
         (2 * choice.values < most_values ? few_values : 0);
}

void for_each_factoring(std::int64_t rest, std::int64_t largest, std::vector<std::int64_t>& stages,
                        const std::function<void()>& visit) {
  if (rest == 1) return visit();
  if (stages.size() == most_stages) return;
  for (const std::int64_t radix : radices) {
    if (radix > largest || rest % radix != 0) continue;
    stages.push_back(radix);
    for_each_factoring(rest / radix, radix, stages, visit);
    stages.pop_back();
  }
}

}  // namespace

bool is_smooth(std::int64_t length) {
  for (const std::int64_t prime : primes) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

std::optional<Radices> choose_radices(std::int64_t length, std::int64_t most_values, bool is_row) {
  if (length == 1) return Radices{{1}};
  for (const std::int64_t prime : primes) {
    if (length % prime == 0) most_values = std::max(most_values, prime);
  }
  std::optional<Radices> best;
  double least_cost = std::numeric_limits<double>::infinity();
  Radices choice;
  for_each_factoring(length, most_values, choice.stages, [&] {
    // With no thread idle, the stages would cost this much.
    double bound = 0;
    for (const std::int64_t radix : choice.stages) bound += operations_of(radix) + exchange_operations;
    if (bound >= least_cost) return;
    for (const std::int64_t radix : choice.stages) {
      for (std::int64_t rounds = 1; rounds * radix <= most_values; ++rounds) {
        share(choice, ceil_div(length / radix, rounds), length);
        const double cost = cost_of(choice, most_values, is_row);
        if (choice.values > most_values || cost >= least_cost - 1e-9) continue;
        best = choice;
        least_cost = cost;
      }
    }
  });
  return best;
}

}  // namespace faltung::fourier::gpu
