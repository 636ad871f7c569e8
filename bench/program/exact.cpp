#include "program/exact.hpp"

#include <algorithm>
#include <optional>

#include "core/arithmetic.hpp"
#include "ops/exact/solver.hpp"
#include "program/devices.hpp"
#include "program/exact_jobs.hpp"
#include "program/rates.hpp"
#include "program/rows.hpp"

namespace faltung::bench {
namespace {

constexpr std::uint64_t transform_prime = 998'244'353;
constexpr std::uint64_t other_prime = 1'000'000'007;

bool is_wanted(const std::string& name, const ExactFlags& flags) {
  return flags.cases.empty() || std::ranges::count(flags.cases, name) != 0;
}

Json result_of(const ExactCase& each, const ExactJob& job, const std::string& method,
               const DeviceInfo& device, const ExactFlags& flags) {
  const Json row{{"case", each.name},
                 {each.modulus == 0 ? "bits" : "terms", each.size},
                 {"modulus", each.modulus == 0 ? Json() : Json(each.modulus)},
                 {"method", method}};
  return completed(row, [&]() -> Json {
    const ExactFigures figures =
        method == "float64" ? time_float64_fft(job, device.id, flags.effort, flags.milliseconds)
                            : time_exact(job, each.mode, method, device.id, flags.effort, flags.milliseconds);
    return {{"status", figures.is_right ? "ok" : "wrong"},
            {"ms", figures.ms},
            {"scratch_bytes", figures.scratch_bytes},
            {"plan", figures.plan}};
  });
}

void print_result(const Table& table, const ExactCase& each, const Json& row) {
  const Names cells{each.name, fmt::format("{} {}", each.size, each.modulus == 0 ? "bits" : "terms"),
                    text_of(row["modulus"]), text_of(row["method"])};
  print_row(table, cells, row, [&] {
    return Names{fixed(row["ms"], 4), fixed(row["scratch_bytes"], 1, 1e6)};
  });
}

Json results_on(const DeviceInfo& device, const ExactFlags& flags) {
  const std::vector<ExactCase> cases = cases_for(device, flags);
  std::optional<Table> table;
  if (!flags.json && !cases.empty()) {
    table = Table({{"case", 11, true},
                   {"each operand", 15},
                   {"modulus", 10},
                   {"method", 10, true},
                   {"ms", 10},
                   {"scratch MB", 10},
                   {"plan", 0, true}});
  }
  Json results = Json::array();
  for (const ExactCase& each : cases) {
    const ExactJob job(each.size, each.modulus);
    for (const std::string& method : each.methods) {
      results.push_back(result_of(each, job, method, device, flags));
      if (table) print_result(*table, each, results.back());
    }
  }
  return results;
}

Json rates_of(const DeviceInfo& device, const ExactFlags& flags) {
  Json rates = Json::array();
  if (!is_wanted("rates", flags)) return rates;
  std::optional<Table> table;
  if (!flags.json)
    table = Table({{"operation", 20, true}, {device.id == "cpu" ? "10^9/s, one thread" : "10^9/s", 18}});
  for (const std::string& name : operation_names) {
    const Json row = completed({{"operation", name}}, [&]() -> Json {
      const Rate rate = measure_rate(static_cast<Operation>(rates.size()), device, flags.milliseconds);
      return {{"status", rate.is_right ? "ok" : "wrong"}, {"per_second", rate.per_second}};
    });
    rates.push_back(row);
    if (table) print_row(*table, {name}, row, [&] { return Names{fixed(row["per_second"], 1, 1e9)}; });
  }
  return rates;
}

/// Direct sums of so many terms would take hours.
Names transforms_and_float64() {
  Names methods = exact::planner.names();
  std::erase_if(methods, [](const std::string& name) { return name == "auto" || name == "direct"; });
  methods.emplace_back("float64");
  return methods;
}

}  // namespace

std::vector<ExactCase> cases_for(const DeviceInfo& device, const ExactFlags& flags) {
  using Sizes = std::vector<std::int64_t>;
  const auto terms = [&](int gpu_bits, int cpu_bits) {
    return flags.terms != 0 ? flags.terms : power_of_two(device.is_gpu ? gpu_bits : cpu_bits);
  };
  const Sizes usual_bits = device.is_gpu ? Sizes{136'279'841} : Sizes{10'000'000, 100'000'000};
  std::vector<ExactCase> cases;
  for (const std::int64_t bits : flags.bits.empty() ? usual_bits : flags.bits)
    cases.push_back({"integers", bits, 0, device.id == "cpu" ? Names{"auto", "gmp"} : Names{"auto"}});
  cases.push_back({"polynomials", terms(24, 20), transform_prime, {"auto"}});
  cases.push_back({"cyclic", terms(24, 20), transform_prime, {"auto"}, ExactMode::cyclic});
  cases.push_back({"negacyclic", terms(24, 20), transform_prime, {"auto"}, ExactMode::negacyclic});
  cases.push_back({"methods", terms(20, 20), other_prime, transforms_and_float64()});
  for (const std::int64_t size : {terms(22, 20) / 4 * 3, terms(22, 20)})
    cases.push_back({"lengths", size, other_prime, {"ntt", "galois"}});
  std::erase_if(cases, [&](const ExactCase& each) { return !is_wanted(each.name, flags); });
  for (ExactCase& each : cases) {
    if (!flags.methods.empty()) each.methods = flags.methods;
    if (each.modulus != 0) std::erase(each.methods, "gmp");
    if (each.modulus == 0 || each.mode != ExactMode::full) std::erase(each.methods, "float64");
  }
  return cases;
}

void bench_exact(const ExactFlags& flags) {
  Json devices = Json::array();
  for (const DeviceInfo& device : devices_for(flags.devices)) {
    if (!flags.json) print_title(device, devices.empty());
    devices.push_back(record_of(device));
    devices.back()["results"] = results_on(device, flags);
    devices.back()["rates"] = rates_of(device, flags);
  }
  conclude("exact", {{"threads", num_threads()}, {"devices", devices}}, flags.json);
}

}  // namespace faltung::bench
