#include "mersenne/work_files.hpp"

#include <nlohmann/json.hpp>
#include <tuple>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "mersenne/additions.hpp"
#include "mersenne/proof_folder.hpp"
#include "mersenne/shared_file.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/prove/folder.hpp"

namespace faltung::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, test, exponent, known_factors, squarings, aid)

}  // namespace faltung::io

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

using mersenne::append_durably;
using mersenne::sync_folder_of;

constexpr int receipt_format = 2;

/// The folder's locks cover only files that lie in it, and a receipt holds their names as JSON.
void require_plain_name(const std::string& name, std::string_view kind) {
  if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) {
    reject("the {} file is '{}'; expected a name without a folder, since --dir names that", kind,
           io::excerpt(name));
  }
  if (name.starts_with("faltung.") || name.ends_with(".add") || name.ends_with(".lck")) {
    reject("the {} file is '{}'; names such as faltung.*, *.add and *.lck have other uses", kind,
           io::excerpt(name));
  }
  const nlohmann::json text = name;
  if (nlohmann::json::parse(text.dump(-1, ' ', false, nlohmann::json::error_handler_t::ignore)) != text)
    reject("the name of the {} file is not UTF-8 text; choose another", kind);
}

/// The lines that ask for this.
std::vector<io::WorkLine> lines_of(const io::Assignment& assignment, std::string_view worktodo) {
  std::vector<io::WorkLine> lines = io::parse_worktodo(worktodo);
  std::erase_if(lines, [&](const io::WorkLine& line) { return line.assignment != assignment; });
  return lines;
}

std::int64_t count_in(std::string_view text, std::string_view line) {
  std::int64_t count = 0;
  for (auto at = text.find(line); at != std::string_view::npos; at = text.find(line, at + line.size()))
    ++count;
  return count;
}

/// What makes `line` the last line of the results. A crash may have left its start there, and an editor may
/// have left another line without its end.
std::string missing_bytes(std::string_view results, const std::string& line) {
  const std::string_view tail = results.substr(results.rfind('\n') + 1);
  return line.starts_with(tail) ? line.substr(tail.size()) + '\n' : '\n' + line + '\n';
}

}  // namespace

struct WorkFiles::Receipt {
  int format = receipt_format;
  std::string work_file;
  std::string results_file;
  io::Assignment assignment;
  std::string result;
  /// A line may be given twice, and two short tests may give the very same result.
  std::int64_t equal_assignments = 0;
  std::int64_t equal_results = 0;
  /// Of the start file to delete. A later file of that name belongs to another certification.
  std::string start_md5;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Receipt, format, work_file, results_file, assignment, result,
                                 equal_assignments, equal_results, start_md5)
};

WorkFiles::WorkFiles(fs::path folder, FileNames names, TerminalLog& terminal)
    : folder_(std::move(folder)), names_(std::move(names)), terminal_(&terminal) {
  require_plain_name(names_.work, "work");
  require_plain_name(names_.results, "results");
  std::error_code ignored;
  if (names_.work == names_.results || equivalent(worktodo_, results_, ignored))
    reject("{}: is both the work file and the results file; expected two files", worktodo_.string());
}

fs::path WorkFiles::start_of(const io::Assignment& certification) const {
  return folder_ / fmt::format("M{}.cert", certification.exponent);
}

std::string WorkFiles::read_with_additions() const {
  const SharedFileLock lock(worktodo_, *terminal_);
  take_additions(worktodo_, *terminal_);
  return read_whole(worktodo_, largest_worktodo);
}

std::string WorkFiles::read_worktodo() const {
  const SharedFileLock lock(worktodo_, *terminal_);
  return read_whole(worktodo_, largest_worktodo);
}

io::Assignment WorkFiles::as_it_stands(const io::Assignment& assignment) const {
  if (!assignment.aid.empty()) return assignment;
  const std::string text = read_worktodo();
  if (!lines_of(assignment, text).empty()) return assignment;
  for (const io::WorkLine& line : io::parse_worktodo(text)) {
    io::Assignment registered = assignment;
    if (line.assignment) registered.aid = line.assignment->aid;
    if (line.assignment == registered) return registered;
  }
  return assignment;
}

void WorkFiles::hand_in(const io::Assignment& assignment, const std::string& result_line,
                        const std::string& start_md5) const {
  const std::int64_t equal_assignments = std::ssize(lines_of(assignment, read_worktodo()));
  const Receipt receipt{.work_file = names_.work,
                        .results_file = names_.results,
                        .assignment = assignment,
                        .result = result_line,
                        .equal_assignments = equal_assignments,
                        .equal_results = count_in(read_whole(results_, largest_results), result_line),
                        // A line that is given again needs its start again.
                        .start_md5 = equal_assignments > 1 ? "" : start_md5};
  mersenne::write_durably(due_, nlohmann::json(receipt).dump() + '\n');
  if (take_steps(receipt)) return;
  terminal_->notice(
      fmt::format("M{}: the proof that the result names has been moved, deleted or changed; if you "
                  "have it, put it in {}",
                  assignment.exponent, (folder_ / "proof").string()));
}

bool WorkFiles::has_receipt() const {
  std::error_code error;
  return exists(due_, error) || exists(paid_, error);
}

void WorkFiles::settle() const {
  if (!has_receipt()) return;
  const Receipt receipt = read_receipt();
  // The proof may have been moved before the crash, and uploaded since.
  std::ignore = WorkFiles(folder_, {receipt.work_file, receipt.results_file}, *terminal_).take_steps(receipt);
}

WorkFiles::Receipt WorkFiles::read_receipt() const {
  const fs::path& file = exists(due_) ? due_ : paid_;
  try {
    // Format 1 lacks these keys.
    nlohmann::json fields{{"format", 1},
                          {"work_file", FileNames().work},
                          {"results_file", FileNames().results},
                          {"start_md5", ""}};
    fields.update(nlohmann::json::parse(read_whole(file, largest_worktodo)));
    if (const int format = fields.at("format").get<int>(); format > receipt_format) {
      reject("{}: has format {}, and this version reads up to {}; use a later faltung", file.string(), format,
             receipt_format);
    }
    return fields.get<Receipt>();
  } catch (const nlohmann::json::exception&) {
    reject("{}: is damaged; delete it, and see that the last result in {} has no line left in {}",
           file.string(), names_.results, names_.work);
  }
}

bool WorkFiles::take_steps(const Receipt& receipt) const {
  remove_start(receipt);
  append_result(receipt);
  const bool is_complete = deliver_proof(folder_, receipt.result);
  mersenne::discard(folder_, receipt.assignment.test, receipt.assignment.exponent);
  remove_line(receipt);
  remove(paid_);
  sync_folder_of(paid_);
  return is_complete;
}

void WorkFiles::remove_start(const Receipt& receipt) const {
  const fs::path start = start_of(receipt.assignment);
  if (receipt.start_md5.empty() || md5_of(start) != receipt.start_md5) return;
  remove(start);
  sync_folder_of(start);
}

void WorkFiles::append_result(const Receipt& receipt) const {
  const SharedFileLock lock(results_, *terminal_);
  const auto has_result = [&](const std::string& text) {
    return count_in(text, receipt.result) > receipt.equal_results;
  };
  if (exists(due_)) {
    const std::string results = read_whole(results_, largest_results);
    if (has_result(results)) {
      append_durably(results_, results.ends_with('\n') ? "" : "\n");
    } else if (!has_result(read_whole(witness_, largest_results))) {
      append_durably(results_, "");
      remove(witness_);
      std::error_code ignored;  // Not every file system has links.
      create_hard_link(canonical(results_), witness_, ignored);
      append_durably(results_, missing_bytes(results, receipt.result));
    }
    rename(due_, paid_);
    sync_folder_of(paid_);
  }
  remove(witness_);
}

void WorkFiles::remove_line(const Receipt& receipt) const {
  const SharedFileLock lock(worktodo_, *terminal_);
  for (bool is_done = false; !is_done;) {
    const std::string before = read_whole(worktodo_, largest_worktodo);
    const std::vector<io::WorkLine> lines = lines_of(receipt.assignment, before);
    if (receipt.equal_assignments == 0 || std::ssize(lines) < receipt.equal_assignments) return;
    const std::string_view line = lines.front().bytes;
    const std::string after = std::string(before).erase(line.data() - before.data(), line.size());
    is_done = mersenne::replace_if_unchanged(worktodo_, before, after);
  }
}

}  // namespace faltung::cli
