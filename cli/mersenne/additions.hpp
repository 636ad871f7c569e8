#pragma once

/// New work in worktodo.add, which is moved to the end of worktodo.txt.

#include <filesystem>

#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

/// The work file's name with the extension ".add".
[[nodiscard]] std::filesystem::path additions_to(std::filesystem::path work_file);

/// Also true if a crash has left some partly moved.
[[nodiscard]] bool has_additions(const std::filesystem::path& work_file);

/// The caller has the turn and the work file's lock. The additions are first renamed, so that they are not
/// moved twice, and lines that come meanwhile go to a new file.
void take_additions(const std::filesystem::path& work_file, TerminalLog& terminal);

}  // namespace faltung::cli
