#pragma once

#include <string>
#include <vector>

#include "program/convolve_sweep.hpp"
#include "program/table.hpp"

namespace faltung::bench {

struct SweepResult {
  Sweep sweep;
  double copy_ms = 0;
  std::vector<Cell> cells = {};
};

/// Prints what is timed where, and the table's titles.
[[nodiscard]] Table print_heading(const SweepResult& result);

void print_cell(const Table& table, const SweepResult& result, const Cell& cell);

void print_json(const std::vector<SweepResult>& results, const std::string& boundary);

}  // namespace faltung::bench
