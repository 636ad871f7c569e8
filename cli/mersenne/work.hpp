#pragma once

#include <optional>

#include "faltung/mersenne.hpp"
#include "mersenne/terminal_log.hpp"
#include "mersenne/work_files.hpp"

namespace faltung::cli {

struct WorkRequest {
  mersenne::Options options;
  mersenne::Credit credit;
  FileNames names;
  /// Without it, a test keeps its power, and that of a new one suits its exponent and the free space.
  std::optional<int> proof_power;
  bool json = false;
};

/// Serves the work file's certifications and then its other lines from the top, until none is left that it
/// can serve. A certification that arrives during a test pauses it. A bad line does not hold up the others,
/// and is the error that ends the run.
void work_through(const WorkRequest& request, TerminalLog& terminal);

}  // namespace faltung::cli
