#include "compare/metrics.hpp"

#include <algorithm>
#include <map>

namespace faltung::cli {

std::span<const std::string_view> metric_names(bool with_distances) {
  static constexpr auto names =
      std::to_array<std::string_view>({"tp", "fp", "fn", "tn", "dice", "iou", "precision", "recall",
                                       "specificity", "hd", "hd95", "assd", "nsd"});
  return std::span(names).first(names.size() - (with_distances ? 0 : 4));
}

std::vector<double> metrics_of(const Score& score) {
  const Counts& counts = score.counts;
  std::vector<double> values;
  for (const std::int64_t count : {counts.tp, counts.fp, counts.fn, counts.tn})
    values.push_back(static_cast<double>(count));
  values.insert(values.end(),
                {counts.dice(), counts.iou(), counts.precision(), counts.recall(), counts.specificity()});
  if (const auto& distances = score.distances)
    values.insert(values.end(), {distances->hd, distances->hd95, distances->assd, distances->nsd});
  return values;
}

std::vector<LabelSummary> summarize(const std::vector<CaseResult>& cases, const CompareOptions& options) {
  // What the options name has one place in every case. Other labels go by value, which may be a uint64.
  enum class Group { negative, label, named };
  std::map<std::pair<Group, std::uint64_t>, LabelSummary> summaries;
  for (const CaseResult& result : cases) {
    const std::size_t found = options.labels ? 0 : result.scores.size() - options.regions.size();
    for (std::size_t place = 0; place < result.scores.size(); ++place) {
      const Score& score = result.scores[place];
      const Group group = place >= found                ? Group::named
                          : score.name.starts_with('-') ? Group::negative
                                                        : Group::label;
      LabelSummary& summary =
          summaries[{group, group == Group::named ? place - found : score.labels.front()}];
      const std::vector<double> values = metrics_of(score);
      summary.name = score.name;
      summary.means.resize(values.size());
      if (score.counts.tp + score.counts.fp + score.counts.fn == 0) continue;
      for (std::size_t metric = 0; metric < values.size(); ++metric) {
        Mean& mean = summary.means[metric];
        if (!std::isnan(values[metric])) mean = {mean.sum + values[metric], mean.cases + 1};
      }
    }
  }
  std::vector<LabelSummary> ordered;
  ordered.reserve(summaries.size());
  for (auto& [key, summary] : summaries) ordered.push_back(std::move(summary));
  return ordered;
}

}  // namespace faltung::cli
