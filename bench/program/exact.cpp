#include "program/exact.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "printing.hpp"
#include "program/devices.hpp"
#include "program/exact_jobs.hpp"
#include "program/rates.hpp"
#include "program/rows.hpp"
#include "program/table.hpp"

namespace faltung::bench {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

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
    const ExactFigures figures = method == "float64"
                                     ? time_float64_fft(job, device.id, flags.effort, flags.milliseconds)
                                     : time_exact(job, method, device.id, flags.effort, flags.milliseconds);
    return {{"status", figures.is_right ? "ok" : "wrong"},
            {"ms", figures.ms},
            {"scratch_bytes", figures.scratch_bytes},
            {"plan", figures.plan}};
  });
}

void print_result(const Table& table, const ExactCase& each, const Json& row) {
  Names cells{each.name, fmt::format("{} {}", each.size, each.modulus == 0 ? "bits" : "terms"),
              each.modulus == 0 ? "" : std::to_string(each.modulus), text_of(row, "method")};
  if (!row.contains("ms")) return table.print(cells, text_of(row, "status") + ": " + text_of(row, "reason"));
  cells.push_back(fmt::format("{:.4f}", row["ms"].get<double>()));
  cells.push_back(fmt::format("{:.1f}", row["scratch_bytes"].get<double>() / 1e6));
  table.print(cells, (row["status"] == "ok" ? "" : "wrong: ") + text_of(row, "plan"));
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
    if (table && row["status"] == "ok") {
      table->print({name, fmt::format("{:.1f}", row["per_second"].get<double>() / 1e9)});
    } else if (table) {
      table->print({name}, row.value("reason", "wrong"));
    }
  }
  return rates;
}

void require_right_results(const Json& device) {
  for (const char* part : {"results", "rates"}) {
    for (const Json& row : device[part]) {
      if (row["status"] != "wrong" && row["status"] != "failed") continue;
      const std::string what = row.contains("case") ? text_of(row, "case") + " by " + text_of(row, "method")
                                                    : text_of(row, "operation");
      fail(ErrorKind::device, "{} on {}: {}", what, text_of(device, "id"),
           row.value("reason", "a wrong result"));
    }
  }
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
  cases.push_back({"methods", terms(20, 20), other_prime, {"ntt", "galois", "nussbaumer", "float64"}});
  for (const std::int64_t size : {terms(22, 20) / 4 * 3, terms(22, 20)})
    cases.push_back({"lengths", size, other_prime, {"ntt", "galois"}});
  std::erase_if(cases, [&](const ExactCase& each) { return !is_wanted(each.name, flags); });
  for (ExactCase& each : cases) {
    if (!flags.methods.empty()) each.methods = flags.methods;
    std::erase(each.methods, each.modulus == 0 ? "float64" : "gmp");
  }
  return cases;
}

void bench_exact(const ExactFlags& flags) {
  Json devices = Json::array();
  for (const DeviceInfo& device : devices_for(flags.devices)) {
    if (!flags.json) {
      fmt::print("{}{}: {}{}\n", devices.empty() ? "" : "\n", device.id, device.name,
                 device.id == "cpu" ? fmt::format("; threads: {}", num_threads()) : "");
    }
    const Json results = results_on(device, flags);
    const Json rates = rates_of(device, flags);
    devices.push_back({{"id", device.id}, {"name", device.name}, {"results", results}, {"rates", rates}});
  }
  const Json json{{"format", 1}, {"benchmark", "exact"}, {"threads", num_threads()}, {"devices", devices}};
  if (flags.json) cli::print_indented(json);
  for (const Json& device : devices) require_right_results(device);
}

}  // namespace faltung::bench
