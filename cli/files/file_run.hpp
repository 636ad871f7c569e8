#pragma once

#include "files/operation.hpp"

namespace faltung::cli {

/// The arguments that say what is read and what is written.
struct FileOptions {
  std::string input;
  std::string output;
  std::optional<std::string> images = {};  ///< The text of --image.
  std::optional<io::RawLayout> raw = {};
  bool compress = false;
};

/// A file's place among those of a command.
struct Batch {
  std::int64_t files = 1;
  int concurrency = 1;
  std::function<void(double done)> show_progress;  ///< Of this file.
  bool is_first = true;
};

/// Runs the operation on the chosen images, one at a time. An output of the input's format gets each result
/// in its image's place, and a copy of the rest. Any other gets them as one stack. Returns the notes.
[[nodiscard]] std::set<std::string> process_file(const FileOptions& options, Operation& operation,
                                                 const Batch& batch);

/// The same for a command's only file, with its progress and notes on standard error.
void run_on_file(const FileOptions& options, Operation& operation);

}  // namespace faltung::cli
