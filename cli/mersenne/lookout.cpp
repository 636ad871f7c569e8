#include "mersenne/lookout.hpp"

#include "faltung/error.hpp"
#include "mersenne/additions.hpp"
#include "mersenne/shared_file.hpp"

namespace faltung::cli {

std::vector<io::WorkLine> Lookout::look() {
  if (Clock::now() < next_look_) return {};
  next_look_ = Clock::now() + period;
  const std::filesystem::path additions = additions_to(work_file_);
  if (is_locked(work_file_) || is_locked(additions)) return {};
  std::string work;
  std::string added;
  try {
    work = read_whole(work_file_, largest_worktodo);
    added = read_whole(additions, largest_worktodo - std::ssize(work));
  } catch (const Error&) {
    return {};  // An editor may be replacing the file. A lasting fault is reported after the test.
  }
  if (work == work_ && added == added_) return certifications_;
  work_ = std::move(work);
  added_ = std::move(added);
  joined_ = io::joined_worktodo(work_, added_);
  certifications_ = io::parse_worktodo(joined_);
  std::erase_if(certifications_, [](const io::WorkLine& line) {
    return !line.assignment || line.assignment->test != mersenne::Test::certification;
  });
  return certifications_;
}

}  // namespace faltung::cli
