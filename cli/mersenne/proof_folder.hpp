#pragma once

/// The subfolder `proof`, from which AutoPrimeNet uploads. A test writes its proof beside the work file, and
/// the proof is renamed into that subfolder once its result has been written: the server wants the result
/// first, and a rename is both whole and the event that AutoPrimeNet watches for.

#include <filesystem>
#include <string_view>

#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

/// Where a proof with this name and MD5 goes. It never replaces another one, such as that of a cofactor.
[[nodiscard]] std::filesystem::path place_for_proof(const std::filesystem::path& folder,
                                                    const std::filesystem::path& name, std::string_view md5);

/// Moves the proof that a result line names. False if the line names one that is not in the folder.
bool deliver_proof(const std::filesystem::path& folder, std::string_view result_line);

/// The same, with a notice, for every proof in the folder whose result is in this file.
void gather_proofs(const std::filesystem::path& folder, const std::filesystem::path& results_file,
                   TerminalLog& terminal);

}  // namespace faltung::cli
