#pragma once

#include "compare/scoring.hpp"

namespace faltung::cli {

struct Report {
  const ScoringOptions& options;
  const Results& results;
  const std::vector<std::string>& skipped;
};

void print_table(const Report& report);
void print_json(const Report& report);
void print_csv(const Report& report);

}  // namespace faltung::cli
