#include "ops/fft/gpu/radices.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "core/arithmetic.hpp"

namespace faltung::fourier::gpu {
namespace {

constexpr std::size_t most_stages = 5;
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

Radices shared_by(std::int64_t threads, const std::vector<std::int64_t>& stages, std::int64_t length) {
  Radices shared{stages, threads};
  for (const std::int64_t radix : stages) {
    const std::int64_t values = radix * ceil_div(length / radix, threads);
    shared.values = std::max(shared.values, values);
    shared.operations +=
        operations_of(radix) * static_cast<double>(values * threads) / static_cast<double>(length);
  }
  return shared;
}

/// An exchange weighs more than its instructions, threads with few values hide little latency, and a row with
/// few threads is read in short runs.
double cost_of(const Radices& choice, std::int64_t most_values, bool is_row) {
  // Empirical, in operations for each point.
  constexpr double exchange = 14;
  constexpr double few_values = 4;
  constexpr double runs_of_one = 48;
  constexpr std::int64_t long_run = 16;  // 128 bytes of complex64.
  const double short_runs =
      is_row && choice.threads < long_run ? runs_of_one / static_cast<double>(choice.threads) : 0;
  return choice.operations + short_runs + exchange * static_cast<double>(choice.stages.size()) +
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
  std::vector<std::int64_t> stages;
  for_each_factoring(length, most_values, stages, [&] {
    for (const std::int64_t radix : stages) {
      for (std::int64_t rounds = 1; rounds * radix <= most_values; ++rounds) {
        Radices choice = shared_by(ceil_div(length / radix, rounds), stages, length);
        if (choice.values > most_values) continue;
        if (!best || cost_of(choice, most_values, is_row) < cost_of(*best, most_values, is_row) - 1e-9)
          best = std::move(choice);
      }
    }
  });
  return best;
}

}  // namespace faltung::fourier::gpu
