#pragma once

/// A benchmark's results as JSON objects. A row's fields say first what was timed, then give its "status",
/// and then its figures or the "reason" why it has none.

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "faltung/device.hpp"
#include "program/table.hpp"

namespace faltung::bench {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

/// `row` with the fields that `measure` gives, or with the reason why it gave none.
[[nodiscard]] Json completed(Json row, const std::function<Json()>& measure);

/// The start of a device's part of a report.
[[nodiscard]] Json record_of(const DeviceInfo& device);

/// Names the device above its table, after an empty line unless it is the first.
void print_title(const DeviceInfo& device, bool is_first);

/// A string as it is, a shape as "3 x 5", a number in full, and null as nothing.
[[nodiscard]] std::string text_of(const Json& value);

/// `value / unit` with so many decimals.
[[nodiscard]] std::string fixed(double value, int decimals, double unit = 1);

/// With two digits and an exponent.
[[nodiscard]] std::string error_text(double error);

/// Prints `cells`, what `figures` gives if the row was timed, and its plan or what went wrong.
void print_row(const Table& table, Names cells, const Json& row, const std::function<Names()>& figures);

/// Prints the report if `is_printed`, and then fails if any of its rows is wrong or has failed.
void conclude(const std::string& benchmark, const Json& report, bool is_printed);

}  // namespace faltung::bench
