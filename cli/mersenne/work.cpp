#include "mersenne/work.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "mersenne/stop.hpp"
#include "mersenne/work_files.hpp"
#include "ops/mersenne/prove/tester.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

using mersenne::Test;

class Worker {
 public:
  Worker(const WorkRequest& request, const WorkFiles& files, Monitor& monitor)
      : request_(request), files_(files), monitor_(monitor), lock_(request.options.folder) {}

  void run() {
    if (files_.has_receipt()) files_.settle();
    // From here on, a refusal is put down to the line that is served.
    mersenne::require_engine_options(request_.options);
    while (!is_asked_to_stop()) {
      const std::string text = files_.read_worktodo();
      const std::vector<io::WorkLine> lines = lines_in(text);
      const auto next =
          std::ranges::find_if(lines, [](const auto& line) { return line.assignment.has_value(); });
      if (next == lines.end()) return finish(lines);
      mention(lines);
      serve(*next);
    }
  }

 private:
  /// The last line of a file gains its end when another is added.
  static std::string key_of(const io::WorkLine& line) { return std::string(io::trimmed(line.bytes, "\r\n")); }

  [[nodiscard]] std::vector<io::WorkLine> lines_in(std::string_view text) const {
    std::vector<io::WorkLine> lines = io::parse_worktodo(text);
    for (io::WorkLine& line : lines) {
      const auto refusal = refusals_.find(key_of(line));
      if (refusal == refusals_.end()) continue;
      line = {.number = line.number, .bytes = line.bytes, .remark = refusal->second, .is_malformed = true};
    }
    return lines;
  }

  [[nodiscard]] std::string message_for(const io::WorkLine& line) const {
    return fmt::format("{}: line {} stays: {}", files_.worktodo().string(), line.number, line.remark);
  }

  /// Once for each line that is passed over. A file may hold thousands for another program.
  void mention(const std::vector<io::WorkLine>& lines) {
    constexpr int most = 10;
    int count = 0;
    for (const io::WorkLine& line : lines) {
      if (line.assignment || !mentioned_.insert(key_of(line)).second) continue;
      if (++count <= most) monitor_.notice(message_for(line));
    }
    if (count > most)
      monitor_.notice(fmt::format("{}: {} more lines stay", files_.worktodo().string(), count - most));
  }

  void finish(const std::vector<io::WorkLine>& lines) {
    const auto bad = std::ranges::find_if(lines, &io::WorkLine::is_malformed);
    if (bad != lines.end()) mentioned_.insert(key_of(*bad));
    mention(lines);
    if (bad != lines.end()) reject("{}", message_for(*bad));
  }

  void serve(const io::WorkLine& line) {
    const io::Assignment& assignment = line.assignment.value();
    mersenne::Result result;
    try {
      monitor_.watch(title_of(assignment.test, assignment.exponent), request_.options,
                     [&](const mersenne::Options& options) { result = test(line, options); });
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::invalid_argument) throw;
      refusals_[key_of(line)] = error.what();
      return;
    }
    const io::Assignment served = files_.as_it_stands(assignment);
    mersenne::Credit credit = request_.credit;
    credit.aid = served.aid;
    const std::string result_line = mersenne::result_line(result, credit);
    monitor_.announce(result, result_line, request_.json);
    files_.hand_in(served, result_line);
  }

  mersenne::Result test(const io::WorkLine& line, const mersenne::Options& options) {
    const io::Assignment& assignment = line.assignment.value();
    mersenne::Setting setting{.lock = &lock_, .discards_finished = true};
    setting.proving = request_.proof_power ? mersenne::Proving::never : mersenne::Proving::always;
    if (line.is_double_check) setting.double_check = assignment.aid;
    const std::int64_t exponent = assignment.exponent;
    mersenne::require_prime_exponent(exponent);
    if (assignment.test == Test::lucas_lehmer) return run_lucas_lehmer(exponent, options, setting);
    if (assignment.test == Test::prp)
      return run_prp(exponent, {assignment.known_factors, request_.proof_power.value_or(0)}, options,
                     setting);
    const fs::path start = options.folder / fmt::format("M{}.cert", exponent);
    return run_certification(exponent, start, assignment.squarings, options, setting);
  }

  const WorkRequest& request_;
  const WorkFiles& files_;
  Monitor& monitor_;
  mersenne::FolderLock lock_;
  /// Why the test refused a line, by its text.
  std::map<std::string, std::string> refusals_;
  std::set<std::string> mentioned_;
};

}  // namespace

void work_through(const WorkRequest& request, Monitor& monitor) {
  const WorkFiles files(request.options.folder, monitor);
  std::error_code error;
  if (!is_regular_file(files.worktodo(), error) && !files.has_receipt()) {
    reject("{}: {}; expected a file with lines such as PRP=1,2,86243,-1", files.worktodo().string(),
           error ? error.message() : "is no file");
  }
  Worker(request, files, monitor).run();
}

}  // namespace faltung::cli
