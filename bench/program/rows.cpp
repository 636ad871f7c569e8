#include "program/rows.hpp"

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "printing.hpp"

namespace faltung::bench {
namespace {

void require_right_rows(const Json& part, const std::string& device) {
  if (!part.is_structured()) return;
  if (!part.contains("status")) {
    for (const Json& each : part)
      require_right_rows(each, part.contains("id") ? text_of(part["id"]) : device);
  } else if (part["status"] == "wrong" || part["status"] == "failed") {
    Names what;
    if (!device.empty()) what.push_back("device " + device);
    for (auto field = part.begin(); field.key() != "status"; ++field) {
      if (!field->is_null()) what.push_back(field.key() + " " + text_of(*field));
    }
    fail(ErrorKind::device, "{}: {}", fmt::join(what, ", "), part.value("reason", "a wrong result"));
  }
}

}  // namespace

Json completed(Json row, const std::function<Json()>& measure) {
  try {
    row.update(measure());
  } catch (const Error& error) {
    const bool is_limit = error.kind() == ErrorKind::unsupported || error.kind() == ErrorKind::out_of_memory;
    row.update({{"status", is_limit ? "unsupported" : "failed"}, {"reason", error.what()}});
  }
  return row;
}

Json record_of(const DeviceInfo& device) {
  Json record{{"id", device.id}, {"name", device.name}, {"driver", device.driver}};
  if (device.id == "cpu") record["threads"] = num_threads();
  return record;
}

void print_title(const DeviceInfo& device, bool is_first) {
  fmt::print("{}{}: {}{}\n", is_first ? "" : "\n", device.id, device.name,
             device.id == "cpu" ? fmt::format(", threads: {}", num_threads()) : "");
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_array()) return to_string(value.get<Shape>());
  return value.is_null() ? "" : value.dump();
}

std::string fixed(double value, int decimals, double unit) {
  return fmt::format("{:.{}f}", value / unit, decimals);
}

std::string error_text(double error) { return fmt::format("{:.1e}", error); }

void print_row(const Table& table, Names cells, const Json& row, const std::function<Names()>& figures) {
  if (row["status"] == "ok" || row["status"] == "wrong") {
    for (const std::string& figure : figures()) cells.push_back(figure);
  }
  Names notes;
  for (const char* key : {"status", "reason", "plan"}) {
    if (row.contains(key) && row[key] != "ok") notes.push_back(text_of(row[key]));
  }
  table.print(cells, fmt::format("{}", fmt::join(notes, ": ")));
}

void conclude(const std::string& benchmark, const Json& report, bool is_printed) {
  Json whole{{"format", 1}, {"benchmark", benchmark}};
  whole.update(report);
  if (is_printed) cli::print_indented(whole);
  require_right_rows(report, "");
}

}  // namespace faltung::bench
