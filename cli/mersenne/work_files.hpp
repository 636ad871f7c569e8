#pragma once

#include <filesystem>
#include <string>

#include "io/worktodo.hpp"
#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

/// A folder's worktodo.txt and results.json.txt, for the holder of its lock.
///
/// Handing in a result changes both files and deletes the test's checkpoints, which cannot be one step. So a
/// receipt is written first. It holds the assignment, the result, and how often each was in its file, and
/// with it every later step can tell whether it has been done:
///
/// 1. The result is appended, and the receipt renamed from "due" to "paid".
/// 2. The checkpoints and the assignment's line go, and then the receipt.
class WorkFiles {
 public:
  WorkFiles(std::filesystem::path folder, Monitor& monitor);

  [[nodiscard]] const std::filesystem::path& worktodo() const { return worktodo_; }
  [[nodiscard]] std::string read_worktodo() const;

  /// The assignment with the ID that its line may have gained since the test began.
  [[nodiscard]] io::Assignment as_it_stands(const io::Assignment& assignment) const;

  void hand_in(const io::Assignment& assignment, const std::string& result_line) const;

  /// Whether a run that crashed or failed left a result partly handed in.
  [[nodiscard]] bool has_receipt() const;
  /// Takes the steps that remain.
  void settle() const;

 private:
  struct Receipt;

  [[nodiscard]] Receipt read_receipt() const;
  void append_result(const Receipt& receipt) const;
  void remove_line(const Receipt& receipt) const;

  std::filesystem::path folder_;
  std::filesystem::path worktodo_ = folder_ / "worktodo.txt";
  std::filesystem::path results_ = folder_ / "results.json.txt";
  std::filesystem::path due_ = folder_ / "faltung.result-due";
  std::filesystem::path paid_ = folder_ / "faltung.result-paid";
  /// A second name of the file appended to, which shows the result there even once that file is moved away.
  std::filesystem::path witness_ = folder_ / "faltung.result-link";
  Monitor* monitor_;
};

}  // namespace faltung::cli
