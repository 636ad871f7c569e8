#include "program/mersenne.hpp"

#include <cstdio>

#include "core/fail.hpp"
#include "faltung/mersenne.hpp"
#include "ops/mersenne/prove/monitor.hpp"
#include "program/data.hpp"
#include "program/devices.hpp"
#include "program/mersenne_squarings.hpp"
#include "program/pace.hpp"
#include "program/rows.hpp"
#include "program/timing.hpp"
#include "runtime/registry.hpp"
#include "transform/field/modular.hpp"

namespace faltung::bench {
namespace {

/// Bytes read and written in a second, by a copy too large for any cache.
double copy_rate(const DeviceInfo& device, double budget_ms) {
  const Shape shape{std::int64_t{1} << (device.is_gpu ? 26 : 24)};
  const Array source = poisoned(ElementType::float32, shape, device.id);
  const Array destination(ElementType::float32, shape, device.id);
  return 2e3 * static_cast<double>(shape[0] * sizeof(float)) /
         copy_ms(source, destination, device.id, budget_ms);
}

Json squaring_row(const Squaring& squaring, const Device& device, double copy_rate,
                  const MersenneFlags& flags) {
  const std::int64_t exponent = squaring.problem.exponent;
  const std::optional<std::int64_t> largest = squaring.largest_exponent();
  const Json row{{"exponent", exponent},
                 {"method", squaring.method},
                 {"length", squaring.length()},
                 {"bits_per_word", static_cast<double>(exponent) / static_cast<double>(squaring.length())},
                 {"largest_exponent", largest ? Json(*largest) : Json()}};
  return completed(row, [&]() -> Json {
    const SquaringFigures figures = time_squaring(squaring, device, flags);
    return {{"status", figures.is_right ? "ok" : "wrong"},
            {"microseconds", figures.microseconds},
            {"traffic_bytes", figures.traffic_bytes},
            {"share_of_copy_rate",
             1e6 * static_cast<double>(figures.traffic_bytes) / figures.microseconds / copy_rate},
            {"memory_bytes", figures.memory_bytes},
            {"plan", figures.plan}};
  });
}

void print_squaring(const Table& table, const Json& row) {
  const Names cells{text_of(row["exponent"]), text_of(row["method"]), text_of(row["length"]),
                    fixed(row["bits_per_word"], 2), text_of(row["largest_exponent"])};
  print_row(table, cells, row, [&] {
    return Names{fixed(row["microseconds"], 2), fixed(row["share_of_copy_rate"], 0, 0.01) + "%",
                 fixed(row["memory_bytes"], 1, 1e6)};
  });
}

Json time_squarings(const DeviceInfo& info, const MersenneFlags& flags) {
  const Device& device = find_device(info.id);
  const double rate = copy_rate(info, flags.milliseconds);
  std::optional<Table> table;
  if (!flags.json) {
    fmt::print("A copy moves {:.1f} GB/s. Traffic is a share of that.\n", rate / 1e9);
    table = Table({{"exponent", 10},
                   {"method", 11, true},
                   {"length", 9},
                   {"bits/word", 9},
                   {"largest", 10},
                   {"us/iteration", 12},
                   {"traffic", 7},
                   {"memory MB", 9},
                   {"plan", 0, true}});
  }
  Json results = Json::array();
  for (const Squaring& squaring : squarings_for(device, flags)) {
    results.push_back(squaring_row(squaring, device, rate, flags));
    if (table) print_squaring(*table, results.back());
  }
  if (table && results.empty()) std::puts("None of these methods serves these exponents on this device.");
  return {{"copy_bytes_per_second", rate}, {"results", results}};
}

Json checked_row(std::int64_t exponent, const std::string& method, const DeviceInfo& device,
                 const MersenneFlags& flags) {
  return completed(Json{{"exponent", exponent}, {"method", method}}, [&]() -> Json {
    Pace pace;
    const mersenne::Stopwatch clock;
    const mersenne::Options options{.device = device.id,
                                    .method = method,
                                    .effort = flags.effort,
                                    .iterations = flags.iterations,
                                    .on_progress = [&](const mersenne::Progress& progress) {
                                      pace.note(progress, clock.seconds());
                                      return true;
                                    }};
    mersenne::Result result;
    const double ms = elapsed_ms([&] {
      result = flags.test == "ll" ? mersenne::lucas_lehmer(exponent, options)
                                  : mersenne::prp(exponent, {}, options);
    });
    return {{"status", result.checks_failed == 0 ? "ok" : "wrong"},
            {"chosen", result.method},
            {"length", result.length},
            {"iterations", result.iteration},
            {"microseconds", pace.microseconds().value_or(1e3 * ms / static_cast<double>(flags.iterations))},
            {"seconds", ms / 1e3},
            {"checks_passed", result.checks_passed},
            {"res64", fmt::format("{:016x}", result.res64)}};
  });
}

Json time_tests(const DeviceInfo& device, const MersenneFlags& flags) {
  std::optional<Table> table;
  if (!flags.json) {
    table = Table({{"exponent", 10},
                   {"method", 11, true},
                   {"length", 9},
                   {"iterations", 10},
                   {"us/iteration", 12},
                   {"whole s", 8},
                   {"checks", 6},
                   {"res64", 16}});
  }
  Json results = Json::array();
  for (const std::int64_t exponent : exponents_for(device, flags)) {
    for (const std::string& method : flags.methods.empty() ? Names{"auto"} : flags.methods) {
      const Json row = checked_row(exponent, method, device, flags);
      results.push_back(row);
      if (!table) continue;
      print_row(*table, {row["exponent"].dump(), row.value("chosen", method)}, row, [&] {
        return Names{text_of(row["length"]),   text_of(row["iterations"]),    fixed(row["microseconds"], 2),
                     fixed(row["seconds"], 2), text_of(row["checks_passed"]), text_of(row["res64"])};
      });
    }
  }
  return {{"results", results}};
}

}  // namespace

std::vector<std::int64_t> exponents_for(const DeviceInfo& device, const MersenneFlags& flags) {
  if (!flags.exponents.empty()) return flags.exponents;
  if (device.is_gpu) return {77'936'863, 136'279'841, 332'192'831};
  if (device.id != "cpu") return {9941};
  if (flags.is_checked) return {1'257'787};
  return {1'257'787, 20'996'011};
}

void bench_mersenne(const MersenneFlags& flags) {
  for (const std::int64_t exponent : flags.exponents) {
    if (flags.is_checked && !field::is_prime(exponent))
      reject("--exponents: {} is not prime, which --checked needs", exponent);
  }
  Json devices = Json::array();
  for (const DeviceInfo& device : devices_for(flags.devices)) {
    if (!flags.json) print_title(device, devices.empty());
    devices.push_back(record_of(device));
    devices.back().update(flags.is_checked ? time_tests(device, flags) : time_squarings(device, flags));
  }
  conclude(
      "mersenne",
      {{"test", flags.test}, {"checked", flags.is_checked}, {"threads", num_threads()}, {"devices", devices}},
      flags.json);
}

}  // namespace faltung::bench
