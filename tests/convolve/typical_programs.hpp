#pragma once

#include <map>
#include <string>

#include "recipes.hpp"
#include "runtime/program_source.hpp"

namespace faltung::test {

/// By entry and prelude.
using Programs = std::map<std::pair<std::string, std::string>, ProgramSource>;

/// One of every kernel, as the planner would choose it for a large problem.
[[nodiscard]] Programs typical_programs(const Device& card = typical_gpu());

}  // namespace faltung::test
