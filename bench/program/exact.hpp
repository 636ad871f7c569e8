#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands.hpp"
#include "faltung/exact.hpp"
#include "faltung/plan.hpp"

namespace faltung::bench {

inline const std::vector<std::string> exact_case_names{"integers", "polynomials", "cyclic", "negacyclic",
                                                       "methods",  "lengths",     "rates"};

/// The flags of `faltung bench exact`. An empty list or 0 asks for the default.
struct ExactFlags {
  std::vector<std::string> devices;
  std::vector<std::string> cases;
  std::vector<std::int64_t> bits;
  std::int64_t terms = 0;
  std::vector<std::string> methods;
  Effort effort = Effort::estimate;
  int milliseconds = 100;
  bool json = false;
};

/// Integers of `size` bits, or with a modulus polynomials of `size` terms.
struct ExactCase {
  std::string name;
  std::int64_t size = 0;
  std::uint64_t modulus = 0;
  std::vector<std::string> methods;
  ExactMode mode = ExactMode::full;
};

/// --bits and --terms.
void add_operand_flags(CLI::App& command, ExactFlags& flags);

[[nodiscard]] std::vector<ExactCase> cases_for(const DeviceInfo& device, const ExactFlags& flags);

/// Prints every result, and then fails if any was wrong.
void bench_exact(const ExactFlags& flags);

}  // namespace faltung::bench
