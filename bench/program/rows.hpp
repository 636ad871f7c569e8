#pragma once

/// A benchmark's results as JSON objects.

#include <nlohmann/json.hpp>
#include <string>

#include "faltung/error.hpp"

namespace faltung::bench {

/// `row` with the fields that `measure` gives, or with the reason why it gave none.
template <class Measure>
nlohmann::ordered_json completed(nlohmann::ordered_json row, const Measure& measure) {
  try {
    row.update(measure());
  } catch (const Error& error) {
    const bool is_limit = error.kind() == ErrorKind::unsupported || error.kind() == ErrorKind::out_of_memory;
    row.update({{"status", is_limit ? "unsupported" : "failed"}, {"reason", error.what()}});
  }
  return row;
}

inline std::string text_of(const nlohmann::ordered_json& row, const char* key) {
  return row[key].get<std::string>();
}

}  // namespace faltung::bench
