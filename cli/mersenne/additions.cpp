#include "mersenne/additions.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "io/worktodo.hpp"
#include "mersenne/shared_file.hpp"
#include "ops/mersenne/prove/durable_file.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

fs::path being_added_to(const fs::path& work_file) { return work_file.string() + ".adding"; }

/// Whether every line of work in `added` is there.
bool has_arrived(std::string_view added, std::string_view work) {
  std::set<std::string_view> present;
  for (const io::WorkLine& line : io::parse_worktodo(work)) present.insert(line.bytes);
  const std::string text = io::joined_worktodo("", added);
  const std::vector<io::WorkLine> lines = io::parse_worktodo(text);
  return !lines.empty() &&
         std::ranges::all_of(lines, [&](const io::WorkLine& line) { return present.contains(line.bytes); });
}

void append(const fs::path& work_file, std::string_view added) {
  mersenne::append_durably(work_file, "");
  for (bool is_done = false; !is_done;) {
    const std::string before = read_whole(work_file, largest_worktodo);
    is_done = mersenne::replace_if_unchanged(work_file, before, io::joined_worktodo(before, added));
  }
}

}  // namespace

fs::path additions_to(fs::path work_file) { return work_file.replace_extension("add"); }

bool has_additions(const fs::path& work_file) {
  // An empty file is one that its writer has only just opened.
  return size_or_zero(additions_to(work_file)) > 0 || size_or_zero(being_added_to(work_file)) > 0;
}

void take_additions(const fs::path& work_file, TerminalLog& terminal) {
  const fs::path additions = additions_to(work_file);
  const fs::path taken = being_added_to(work_file);
  while (has_additions(work_file)) {
    const bool is_left_by_crash = size_or_zero(taken) > 0;
    {
      // Taken after a crash too, which clears the lock that the crash left.
      const SharedFileLock lock(additions, terminal);
      if (!is_left_by_crash) {
        if (size_or_zero(additions) == 0) return;
        if (size_or_zero(work_file) + size_or_zero(additions) > largest_worktodo) {
          reject("{}: is too large; with {} it may have {} MiB at most", additions.string(),
                 work_file.filename().string(), largest_worktodo >> 20);
        }
        rename(additions, taken);
        mersenne::sync_folder_of(taken);
      }
    }
    const std::string added = read_whole(taken, largest_worktodo);
    if (!is_left_by_crash || !has_arrived(added, read_whole(work_file, largest_worktodo)))
      append(work_file, added);
    remove(taken);
    mersenne::sync_folder_of(taken);
  }
}

}  // namespace faltung::cli
