#pragma once

#include <filesystem>
#include <string>

#include "io/worktodo.hpp"
#include "mersenne/terminal_log.hpp"

namespace faltung::cli {

/// Of files in the folder.
struct FileNames {
  std::string work = "worktodo.txt";
  std::string results = "results.json.txt";
};

/// A worker's work file and results file. Whoever reads or changes them here has the folder's turn.
///
/// Handing in a result changes both files and moves or deletes others, which cannot be one step. So a receipt
/// is written first. It holds the assignment, the result, their files and how often each was in its file, and
/// with it any worker of the folder can tell whether a step has been done:
///
/// 1. A certification's start file goes, before the result can bring another under its name.
/// 2. The result is appended, and the receipt renamed from "due" to "paid".
/// 3. The proof moves to where it is uploaded from.
/// 4. The checkpoints and the assignment's line go, and then the receipt.
class WorkFiles {
 public:
  /// Refuses names that would mix up the files.
  WorkFiles(std::filesystem::path folder, FileNames names, TerminalLog& terminal);

  [[nodiscard]] const std::filesystem::path& worktodo() const { return worktodo_; }
  [[nodiscard]] const std::filesystem::path& results() const { return results_; }
  [[nodiscard]] std::filesystem::path start_of(const io::Assignment& certification) const;

  /// The work file's text, once any additions have been moved into it.
  [[nodiscard]] std::string read_with_additions() const;

  /// The assignment with the ID that its line may have gained since the test began.
  [[nodiscard]] io::Assignment as_it_stands(const io::Assignment& assignment) const;

  /// `start_md5` is that of the start file that a certification read, and else empty.
  void hand_in(const io::Assignment& assignment, const std::string& result_line,
               const std::string& start_md5) const;

  /// Whether a run that crashed or failed left a result partly handed in.
  [[nodiscard]] bool has_receipt() const;
  /// Takes the steps that remain, if there is a receipt.
  void settle() const;

 private:
  struct Receipt;

  [[nodiscard]] std::string read_worktodo() const;
  [[nodiscard]] Receipt read_receipt() const;
  /// False if the result's proof was not there to be moved.
  [[nodiscard]] bool take_steps(const Receipt& receipt) const;
  void remove_start(const Receipt& receipt) const;
  void append_result(const Receipt& receipt) const;
  void remove_line(const Receipt& receipt) const;

  std::filesystem::path folder_;
  FileNames names_;
  std::filesystem::path worktodo_ = folder_ / names_.work;
  std::filesystem::path results_ = folder_ / names_.results;
  std::filesystem::path due_ = folder_ / "faltung.result-due";
  std::filesystem::path paid_ = folder_ / "faltung.result-paid";
  /// A second name of the file appended to, which shows the result there even once that file is moved away.
  std::filesystem::path witness_ = folder_ / "faltung.result-link";
  TerminalLog* terminal_;
};

}  // namespace faltung::cli
