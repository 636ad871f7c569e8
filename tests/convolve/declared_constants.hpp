#pragma once

#include <set>
#include <string>

#include "runtime/program_source.hpp"

namespace faltung::test {

/// Where a program disagrees with the lines `// Takes: ROWS, INPUT_TYPE, RADIX_*.` of its files, in one
/// sentence for each name. A star stands for the part of a name that the file pastes on. Another file of the
/// program may define a constant in the host's place.
[[nodiscard]] std::set<std::string> faults_in_constants(const ProgramSource& program);

}  // namespace faltung::test
