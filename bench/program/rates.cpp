#include "program/rates.hpp"

#include <array>
#include <numeric>

#include "program/timing.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {
namespace {

constexpr int threads = 256;
constexpr int groups_per_unit = 16;
constexpr std::uint32_t one = 1;

std::uint32_t expected_sum(Operation operation, int rounds, std::uint32_t lane) {
  std::array<std::uint32_t, rate_chains> values{};
  for (std::uint32_t i = 0; i < rate_chains; ++i) values[i] = 2 * (lane + i) + 3;
  for (int step = 0; step < rounds * rate_repeats; ++step) {
    for (int i = 0; i < rate_chains; ++i) {
      const std::uint32_t next = values[(i + 1) % rate_chains];
      if (operation == Operation::multiply) values[i] *= next;
      if (operation == Operation::add) values[i] += next;
      if (operation == Operation::shift) values[i] = step % 2 == 0 ? values[i] << one : values[i] >> one;
      if (operation == Operation::float64_fma) values[i] += one;
    }
  }
  return std::reduce(values.begin(), values.end());
}

Rate rate_of(Operation operation, int rounds, const std::vector<std::uint32_t>& sums, double ms) {
  Rate rate{1e3 * static_cast<double>(sums.size()) * rounds * rate_repeats * rate_chains / ms, true};
  for (std::size_t lane = 0; lane < sums.size(); ++lane) {
    rate.is_right &=
        sums[lane] == (lane < threads ? expected_sum(operation, rounds, lane) : sums[lane - threads]);
  }
  return rate;
}

Rate cpu_rate(Operation operation, double budget_ms) {
  constexpr int rounds = 4096;
  std::vector<std::uint32_t> sums;
  const Timing timing =
      time_work([&] { sums = run_chains_on_cpu(operation, rounds, one, one); }, "cpu", budget_ms);
  return rate_of(operation, rounds, sums, timing.run_ms);
}

Rate accelerator_rate(Operation operation, const Accelerator& device, double budget_ms) {
  const bool is_real = operation == Operation::float64_fma;
  if (is_real && !device.info.has_float64) fail(ErrorKind::unsupported, "the device has no float64");
  const auto kernel =
      device.make_kernel({.entry = "bench/rate",
                          .threads = threads,
                          .integers = {{"OPERATION", static_cast<int>(operation)},
                                       {"CHAINS", rate_chains},
                                       {"REPEATS", rate_repeats}},
                          .types = {{"VALUE", is_real ? ElementType::float64 : ElementType::uint32},
                                    {"REAL", is_real ? ElementType::float64 : ElementType::float32}}});
  const int rounds = device.info.is_gpu ? 256 : 8;
  const std::int64_t groups = std::int64_t{groups_per_unit} * device.info.compute_units;
  std::vector<std::uint32_t> sums(groups * threads);
  const Buffer buffer = device.make_buffer(sums);
  const auto launch = [&] { kernel->launch(groups, {buffer, rounds, one, one}, {}); };
  const Timing timing = time_work(launch, device.info.id, budget_ms);
  device.download(buffer.address, sums.data(), buffer.bytes, {});
  device.synchronize({});
  return rate_of(operation, rounds, sums, timing.run_ms);
}

}  // namespace

Rate measure_rate(Operation operation, const DeviceInfo& device, double budget_ms) {
  if (device.id == "cpu") return cpu_rate(operation, budget_ms);
  return accelerator_rate(operation, as_accelerator(find_device(device.id)), budget_ms);
}

}  // namespace faltung::bench
