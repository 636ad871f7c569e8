#include "program/convolve_report.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/layout.hpp"
#include "printing.hpp"

namespace faltung::bench {
namespace {

using Json = nlohmann::ordered_json;

const char* status_name(Status status) {
  return std::array{"ok", "wrong", "failed", "unsupported", "dropped"}.at(static_cast<std::size_t>(status));
}

double megapixels_per_second(const SweepResult& result, const Cell& cell) {
  return static_cast<double>(element_count(result.sweep.size)) / cell.timing.run_ms / 1e3;
}

Json json_of(const SweepResult& result, const Cell& cell) {
  Json json{{"kernel", cell.kernel}, {"method", cell.method}, {"status", status_name(cell.status)}};
  json[cell.was_timed() ? "plan" : "reason"] = cell.note;
  if (!cell.was_timed()) return json;
  json["chosen"] = cell.chosen_method;
  json["ms"] = cell.timing.run_ms;
  json["megapixels_per_second"] = megapixels_per_second(result, cell);
  json["copy_ratio"] = cell.timing.run_ms / result.copy_ms;
  json["scratch_bytes"] = cell.scratch_bytes;
  json["plan_ms"] = cell.plan_ms;
  json["first_run_ms"] = cell.timing.first_ms;
  json["error"] = cell.relative_error;
  return json;
}

Json json_of(const SweepResult& result) {
  const Sweep& sweep = result.sweep;
  Json json{{"id", sweep.device.id}, {"name", sweep.device.name}, {"driver", sweep.device.driver}};
  if (sweep.device.id == "cpu") json["threads"] = num_threads();
  json["size"] = sweep.size;
  json["dtype"] = name_of(sweep.type);
  json["host"] = sweep.from_host;
  json["copy_ms"] = result.copy_ms;
  json["results"] = Json::array();
  for (const Cell& cell : result.cells) json["results"].push_back(json_of(result, cell));
  return json;
}

}  // namespace

Table print_heading(const SweepResult& result) {
  const Sweep& sweep = result.sweep;
  const std::string threads = sweep.device.id == "cpu" ? fmt::format(", threads: {}", num_threads()) : "";
  fmt::print("{}: {}{}\n{} {}{}; a copy takes {:.4f} ms\n", sweep.device.id, sweep.device.name, threads,
             to_string(sweep.size), name_of(sweep.type), sweep.from_host ? " from host to host" : "",
             result.copy_ms);
  return Table({{"kernel", 12, true},
                {"method", 8, true},
                {"ms", 9},
                {"Mpixel/s", 8},
                {"x copy", 7},
                {"scratch MB", 10},
                {"plan ms", 7},
                {"error", 7},
                {"plan", 0, true}});
}

void print_cell(const Table& table, const SweepResult& result, const Cell& cell) {
  const std::string note =
      cell.status == Status::ok ? cell.note : fmt::format("{}: {}", status_name(cell.status), cell.note);
  if (!cell.was_timed()) return table.print({to_string(cell.kernel), cell.method}, note);
  table.print({to_string(cell.kernel), cell.method, fmt::format("{:.4f}", cell.timing.run_ms),
               fmt::format("{:.0f}", megapixels_per_second(result, cell)),
               fmt::format("{:.2f}", cell.timing.run_ms / result.copy_ms),
               fmt::format("{:.1f}", static_cast<double>(cell.scratch_bytes) / 1e6),
               fmt::format("{:.0f}", cell.plan_ms), fmt::format("{:.1e}", cell.relative_error)},
              note);
}

void print_json(const std::vector<SweepResult>& results, const std::string& boundary) {
  Json json{{"format", 1}, {"benchmark", "convolve"}, {"boundary", boundary}, {"devices", Json::array()}};
  for (const SweepResult& result : results) json["devices"].push_back(json_of(result));
  cli::print_indented(json);
}

}  // namespace faltung::bench
