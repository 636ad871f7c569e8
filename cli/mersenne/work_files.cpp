#include "mersenne/work_files.hpp"

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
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

constexpr std::int64_t largest_worktodo = 4 << 20;
constexpr std::int64_t largest_results = 1 << 30;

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
  io::Assignment assignment;
  std::string result;
  /// A line may be given twice, and two short tests may give the very same result.
  std::int64_t equal_assignments = 0;
  std::int64_t equal_results = 0;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Receipt, assignment, result, equal_assignments, equal_results)
};

WorkFiles::WorkFiles(fs::path folder, Monitor& monitor) : folder_(std::move(folder)), monitor_(&monitor) {}

std::string WorkFiles::read_worktodo() const {
  const SharedFileLock lock(worktodo_, *monitor_);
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

void WorkFiles::hand_in(const io::Assignment& assignment, const std::string& result_line) const {
  const Receipt receipt{.assignment = assignment,
                        .result = result_line,
                        .equal_assignments = std::ssize(lines_of(assignment, read_worktodo())),
                        .equal_results = count_in(read_whole(results_, largest_results), result_line)};
  mersenne::write_durably(due_, nlohmann::json(receipt).dump() + '\n');
  settle();
}

bool WorkFiles::has_receipt() const {
  std::error_code error;
  return exists(due_, error) || exists(paid_, error);
}

void WorkFiles::settle() const {
  const Receipt receipt = read_receipt();
  append_result(receipt);
  mersenne::discard(folder_, receipt.assignment.test, receipt.assignment.exponent);
  remove_line(receipt);
  remove(paid_);
  sync_folder_of(paid_);
}

WorkFiles::Receipt WorkFiles::read_receipt() const {
  const fs::path& file = exists(due_) ? due_ : paid_;
  try {
    return nlohmann::json::parse(read_whole(file, largest_worktodo)).get<Receipt>();
  } catch (const nlohmann::json::exception&) {
    reject("{}: is damaged; delete it, and see that the last result in {} has no line left in {}",
           file.string(), results_.filename().string(), worktodo_.filename().string());
  }
}

void WorkFiles::append_result(const Receipt& receipt) const {
  const SharedFileLock lock(results_, *monitor_);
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
  const SharedFileLock lock(worktodo_, *monitor_);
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
