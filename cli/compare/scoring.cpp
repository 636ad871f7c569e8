#include "compare/scoring.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "compare/definitions.hpp"
#include "compare/open_case.hpp"
#include "core/thread_start.hpp"
#include "ops/masks/reference_rule.hpp"
#include "progress.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::cli {
namespace {

/// A mask of 0 and 255 is label 1 beside one of 0 and 1, but beside an empty file nothing shows that. Left as
/// label 255, the worst cases of a folder would drop out of the mean.
void name_masks_alike(std::vector<CaseResult>& cases, const RowChoice& choice) {
  const auto is_mask = [](const CaseResult& result) { return rule_of(result.scores) == ReferenceRule::mask; };
  if (choice.labels || std::ranges::none_of(cases, is_mask)) return;
  for (CaseResult& result : cases) {
    if (result.is_by_name || result.scores.size() != 1) continue;
    Score& score = result.scores.front();
    if (masks::is_white(label_of(score.name).value_or(0))) score.name = "1";
  }
}

/// Several threads read, which is the slow part. They score in turn, since a comparison fills a device by
/// itself.
class Run {
 public:
  Run(const std::vector<Case>& cases, const ScoringOptions& options)
      : cases_(cases), options_(options), errors_(cases.size()), results_(cases.size()) {
    line_.show(0);
  }

  void work() {
    for (std::size_t index = next_++; index < cases_.size(); index = next_++) {
      try {
        score(index);
      } catch (...) {
        errors_[index] = std::current_exception();
        next_ = cases_.size();
      }
    }
  }

  /// Throws the error of the first case that failed.
  Results results() && {
    for (const std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
    Results all{{}, std::move(overlay_)};
    for (std::vector<CaseResult>& items : results_) std::ranges::move(items, std::back_inserter(all.cases));
    return all;
  }

 private:
  void score(std::size_t index) {
    OpenCase open(cases_[index], options_);
    open.read();
    std::unique_lock lock(turn_);
    const auto show = [this](double share) {
      line_.show((finished_ + share) / static_cast<double>(cases_.size()));
      return true;
    };
    results_[index] = open.score(show);
    show(1);
    ++finished_;
    if (!options_.draws_overlay) return;
    lock.unlock();
    std::optional<CaseOverlay> overlay = open.overlay(results_[index]);
    lock.lock();
    if (!overlay || (overlay_ && std::pair(overlay->disagreements, overlay_case_) <
                                     std::pair(overlay_->disagreements, index)))
      return;
    overlay_ = std::move(overlay);
    overlay_case_ = index;
  }

  const std::vector<Case>& cases_;
  const ScoringOptions& options_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::vector<CaseResult>> results_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex turn_;  ///< Guards what follows.
  std::optional<CaseOverlay> overlay_;
  std::size_t overlay_case_ = 0;
  ProgressLine line_;
  double finished_ = 0;
};

}  // namespace

Results score_cases(const std::vector<Case>& cases, const ScoringOptions& options) {
  double largest = 1;
  OfferedRows offered;
  for (const Case& files : cases) {
    const OpenCase open(files, options);
    largest = std::max(largest, open.working_bytes());
    open.add_rows_to(offered);
  }
  require_rows(options.rows, options.compare.instances, offered);
  const double that_fit = static_cast<double>(cpu_device().info.memory_bytes) / 4 / largest;
  const auto readers =
      static_cast<int>(std::min<double>({that_fit, 1.0 * num_threads(), static_cast<double>(cases.size())}));

  Run run(cases, options);
  {
    std::vector<std::future<void>> helpers(std::max(readers, 1) - 1);
    for (std::future<void>& helper : helpers) helper = on_new_thread([&run] { run.work(); });
    run.work();
  }
  Results results = std::move(run).results();
  name_masks_alike(results.cases, options.rows);
  return results;
}

}  // namespace faltung::cli
