#pragma once

#include "files/file_run.hpp"

namespace faltung::cli {

struct FolderOptions : FileOptions {
  std::string extension = {};  ///< Of a folder's results, with its dot. By default each file keeps its own.
};

/// Behind any links, also if it does not exist yet.
[[nodiscard]] std::filesystem::path true_path(const std::filesystem::path& path);

/// The input is a file, or a folder whose images go to the same places in the output folder. There, a file
/// that fails is named at once, and the error comes when the rest are done. `operand` may name a file that
/// the operation reads, and that is therefore no input even if it lies among them.
void run_on_file_or_folder(const FolderOptions& options, Operation& operation,
                           const std::string& operand = {});

}  // namespace faltung::cli
