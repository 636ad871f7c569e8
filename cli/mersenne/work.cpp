#include "mersenne/work.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "mersenne/additions.hpp"
#include "mersenne/claims.hpp"
#include "mersenne/lookout.hpp"
#include "mersenne/proof_folder.hpp"
#include "mersenne/shared_file.hpp"
#include "mersenne/stop.hpp"
#include "ops/mersenne/prove/tester.hpp"

namespace faltung::cli {
namespace fs = std::filesystem;
namespace {

using mersenne::Test;

std::string title_for(const io::Assignment& assignment) {
  return title_of(assignment.test, assignment.exponent);
}

bool is_certification(const io::Assignment& assignment) { return assignment.test == Test::certification; }

/// Certifications go first whatever their size, so one that the device cannot hold must not end the run.
bool is_fault_of_line(const Error& error, const io::Assignment& assignment) {
  return error.kind() == ErrorKind::invalid_argument ||
         (is_certification(assignment) &&
          (error.kind() == ErrorKind::unsupported || error.kind() == ErrorKind::out_of_memory));
}

class Worker {
 public:
  Worker(const WorkRequest& request, const WorkFiles& files, TerminalLog& terminal)
      : request_(request),
        files_(files),
        terminal_(terminal),
        folder_(request.options.folder),
        lock_(folder_, mersenne::FolderLock::Sharing::among_workers),
        work_file_claim_(folder_, "file " + request.names.work) {
    if (!work_file_claim_.try_take()) {
      reject("{}: another worker is serving this file; stop it, or name another with --work-file",
             files.worktodo().string());
    }
  }

  void run() {
    {
      const Turn turn(folder_, terminal_);
      files_.settle();
      gather_proofs(folder_, files_.results(), terminal_);
    }
    // From here on, a refusal is put down to the line that is served.
    mersenne::require_engine_options(request_.options);
    while (!is_asked_to_stop()) {
      std::optional<Turn> turn(std::in_place, folder_, terminal_);
      // Another worker may have died while handing in, and its checkpoints must go before any test opens
      // them.
      files_.settle();
      const std::string text = files_.read_with_additions();
      std::vector<io::WorkLine> lines = lines_in(text);
      std::optional<Claim> claim;
      const io::WorkLine* const next = claim_next(lines, claim);
      turn.reset();
      if (next == nullptr) return finish(lines);
      mention(lines);
      serve(*next);
    }
  }

 private:
  /// A certification is tried again once its start file has changed.
  [[nodiscard]] std::string key_of(const io::Assignment& assignment) const {
    if (!is_certification(assignment))
      return fmt::format("{} {}", title_for(assignment), fmt::join(assignment.known_factors, ","));
    const fs::path start = files_.start_of(assignment);
    std::error_code ignored;
    return fmt::format("{} {} {} {}", title_for(assignment), assignment.squarings, size_or_zero(start),
                       last_write_time(start, ignored).time_since_epoch().count());
  }

  [[nodiscard]] std::vector<io::WorkLine> lines_in(std::string_view text) const {
    std::vector<io::WorkLine> lines = io::parse_worktodo(text);
    for (io::WorkLine& line : lines) {
      if (!line.assignment) continue;
      const auto refusal = refusals_.find(key_of(*line.assignment));
      if (refusal == refusals_.end()) continue;
      line = {.number = line.number, .bytes = line.bytes, .remark = refusal->second, .is_malformed = true};
    }
    return lines;
  }

  /// Certifications expire soon. After them comes the test that they paused, whose line may have gained an
  /// ID.
  [[nodiscard]] int rank_of(io::Assignment assignment) const {
    if (is_certification(assignment)) return 0;
    if (paused_ && paused_->aid.empty()) assignment.aid.clear();
    return assignment == paused_ ? 1 : 2;
  }

  /// Null if there is nothing to serve. Lines whose test another worker is running lose their assignments.
  const io::WorkLine* claim_next(std::vector<io::WorkLine>& lines, std::optional<Claim>& claim) const {
    for (const int rank : {0, 1, 2}) {
      for (io::WorkLine& line : lines) {
        if (!line.assignment || rank_of(*line.assignment) != rank) continue;
        if (claim.emplace(folder_, title_for(*line.assignment)).try_take()) return &line;
        line.assignment.reset();
        line.remark = "another worker in this folder is testing that number";
      }
    }
    return nullptr;
  }

  [[nodiscard]] bool has_whole_start(const io::Assignment& assignment) const {
    const std::int64_t bytes = size_or_zero(files_.start_of(assignment));
    return bytes > 0 && assignment.exponent > 8 * (bytes - 1) && assignment.exponent <= 8 * bytes;
  }

  /// Whether `claim_next` would now choose a certification that can start.
  [[nodiscard]] bool sees_certification(Lookout& lookout) const {
    return std::ranges::any_of(lookout.look(), [&](const io::WorkLine& line) {
      const io::Assignment& assignment = line.assignment.value();
      return has_whole_start(assignment) && !refusals_.contains(key_of(assignment)) &&
             Claim(folder_, title_for(assignment)).is_free();
    });
  }

  [[nodiscard]] std::string message_for(const io::WorkLine& line) const {
    return fmt::format("{}: line {} stays: {}", files_.worktodo().string(), line.number, line.remark);
  }

  /// The last line of a file gains its end when another is added.
  bool is_news(const io::WorkLine& line) {
    return mentioned_.emplace(io::trimmed(line.bytes, "\r\n"), line.remark).second;
  }

  /// Once for each line that is passed over. A file may hold thousands for another program.
  void mention(const std::vector<io::WorkLine>& lines) {
    constexpr int most = 10;
    int count = 0;
    for (const io::WorkLine& line : lines) {
      if (line.assignment || !is_news(line)) continue;
      if (++count <= most) terminal_.notice(message_for(line));
    }
    if (count > most)
      terminal_.notice(fmt::format("{}: {} more lines stay", files_.worktodo().string(), count - most));
  }

  void finish(const std::vector<io::WorkLine>& lines) {
    const auto bad = std::ranges::find_if(lines, &io::WorkLine::is_malformed);
    if (bad != lines.end()) is_news(*bad);
    mention(lines);
    if (bad != lines.end()) reject("{}", message_for(*bad));
  }

  void serve(const io::WorkLine& line) {
    const io::Assignment& assignment = line.assignment.value();
    const std::string key = key_of(assignment);
    const bool has_start = is_certification(assignment) && has_whole_start(assignment);
    const std::string start_md5 = has_start ? md5_of(files_.start_of(assignment)) : "";
    Lookout lookout(files_.worktodo());
    mersenne::Options watched = request_.options;
    if (!is_certification(assignment)) {
      paused_.reset();
      // The closing steps save nothing, and are short.
      watched.on_progress = [&](const mersenne::Progress& progress) {
        return progress.stage != mersenne::Stage::testing || !sees_certification(lookout);
      };
    }
    mersenne::Result result;
    try {
      terminal_.watch(title_for(assignment), watched,
                      [&](const mersenne::Options& options) { result = test(line, options); });
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled && !is_asked_to_stop()) {
        terminal_.notice(title_for(assignment) + ": saved and paused for a certification");
        paused_ = assignment;
        return;
      }
      if (!is_fault_of_line(error, assignment)) throw;
      refusals_[key] = error.what();
      return;
    }
    hand_in(assignment, std::move(result), start_md5);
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
    return run_certification(exponent, files_.start_of(assignment), assignment.squarings, options, setting);
  }

  void hand_in(const io::Assignment& assignment, mersenne::Result result, const std::string& start_md5) {
    const Turn turn(folder_, terminal_);
    files_.settle();
    const io::Assignment served = files_.as_it_stands(assignment);
    mersenne::Credit credit = request_.credit;
    credit.aid = served.aid;
    const std::string result_line = mersenne::result_line(result, credit);
    if (result.proof_power > 0)
      result.proof_file = place_for_proof(folder_, result.proof_file.filename(), result.proof_md5);
    terminal_.announce(result, result_line, request_.json);
    files_.hand_in(served, result_line, start_md5);
  }

  const WorkRequest& request_;
  const WorkFiles& files_;
  TerminalLog& terminal_;
  fs::path folder_;
  mersenne::FolderLock lock_;
  Claim work_file_claim_;
  std::optional<io::Assignment> paused_;
  /// Why the test refused an assignment, by its key.
  std::map<std::string, std::string> refusals_;
  /// The text of each line that was passed over, and why.
  std::set<std::pair<std::string, std::string>> mentioned_;
};

}  // namespace

void work_through(const WorkRequest& request, TerminalLog& terminal) {
  const WorkFiles files(request.options.folder, request.names, terminal);
  std::error_code error;
  if (!is_regular_file(files.worktodo(), error) && !has_additions(files.worktodo()) && !files.has_receipt()) {
    reject("{}: {}; expected a file with lines such as PRP=1,2,86243,-1", files.worktodo().string(),
           error ? error.message() : "is no file");
  }
  Worker(request, files, terminal).run();
}

}  // namespace faltung::cli
