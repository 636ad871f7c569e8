#include "compare/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compare/metrics.hpp"

namespace faltung::cli {
namespace {

/// For each metric.
using Samples = std::vector<std::vector<double>>;

/// Labels go by value, which may be a uint64. The others go by their first appearance.
enum class Group { negative, label, named, region };

struct Row {
  std::pair<Group, std::uint64_t> rank;
  std::string name;
  Samples samples;
};

Average average_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {NAN, NAN, 0};
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  std::ranges::sort(values);
  return {mean, (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, std::ssize(values)};
}

std::vector<Average> averages_of(const Samples& samples) {
  std::vector<Average> averages(samples.size());
  std::ranges::transform(samples, averages.begin(), average_of);
  return averages;
}

Group group_of(const CaseResult& result, std::size_t place, const RowChoice& choice) {
  if (place + choice.regions.size() >= result.scores.size()) return Group::region;
  if (choice.labels || result.is_by_name) return Group::named;
  return result.scores[place].name.starts_with('-') ? Group::negative : Group::label;
}

void add_sample(Samples& samples, const Score& score, const std::vector<Metric>& metrics,
                std::optional<double> missing_distance) {
  const bool is_absent = score.counts.tp + score.counts.fp + score.counts.fn == 0;
  const std::vector<double> values = values_of(score);
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    if (is_absent && !metrics[metric].rates_absence) continue;
    const double value = values[metric];
    samples[metric].push_back(std::isinf(value) ? missing_distance.value_or(value) : value);
  }
}

}  // namespace

Summary summarize(const std::vector<CaseResult>& cases, const ScoringOptions& options) {
  const std::vector<Metric> metrics = metrics_of(options.compare);
  std::vector<Row> rows;
  std::map<std::string_view, std::size_t> row_by_name;
  for (const CaseResult& result : cases) {
    for (std::size_t place = 0; place < result.scores.size(); ++place) {
      const Score& score = result.scores[place];
      const auto [known, is_new] = row_by_name.try_emplace(score.name, rows.size());
      if (is_new) {
        const Group group = group_of(result, place, options.rows);
        const std::uint64_t order = group >= Group::named ? rows.size() : label_of(score.name).value_or(0);
        rows.push_back({{group, order}, score.name, Samples(metrics.size())});
      }
      add_sample(rows[known->second].samples, score, metrics, options.missing_distance);
    }
  }
  std::ranges::sort(rows, {}, &Row::rank);

  Summary summary;
  Samples means(metrics.size());
  for (const Row& row : rows) {
    summary.rows.push_back({row.name, averages_of(row.samples)});
    if (row.rank.first == Group::region) continue;
    for (std::size_t metric = 0; metric < metrics.size(); ++metric)
      means[metric].push_back(summary.rows.back().averages[metric].mean);
  }
  summary.over_labels = averages_of(means);
  return summary;
}

}  // namespace faltung::cli
