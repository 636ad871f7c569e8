#include <fmt/format.h>

#include <algorithm>

#include "compare/definitions.hpp"
#include "compare/metrics.hpp"
#include "compare/report.hpp"
#include "compare/summary.hpp"
#include "core/layout.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

using Row = std::vector<std::string>;

/// Text in the first column, figures in the others, and an empty line below.
void print_rows(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows)
    std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
      return std::max(cell.size(), width);
    });
  for (const Row& row : rows) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    std::puts(line.c_str());
  }
  std::puts("");
}

std::string figure(double value) {
  if (std::isnan(value)) return "-";
  return value > 0 && value < 1e-3 ? fmt::format("{:.1e}", value) : fmt::format("{:.4f}", value);
}

/// A row of the first cells, then the names of the metrics.
std::vector<Row> headed(Row cells, const std::vector<Metric>& metrics, bool with_counts) {
  for (const Metric& metric : metrics) {
    if (with_counts || !metric.is_count) cells.emplace_back(metric.name);
  }
  return {cells};
}

std::string_view describe_reading(const CaseResult& result) {
  if (result.is_by_name) return ", with segments paired by name";
  switch (rule_of(result.scores)) {
    case ReferenceRule::mask:
      return ", as masks; all but 0 of the reference is true";
    case ReferenceRule::threshold:
      return ", as masks; the reference is cut like the prediction";
    case ReferenceRule::reference_threshold:
      return ", as masks; the reference has its own threshold";
    case ReferenceRule::union_of_labels:
      return ", as masks; the reference is the union of the labels";
    case ReferenceRule::labels:
      break;
  }
  return "";
}

void print_case(const CaseResult& result, const std::vector<Metric>& metrics) {
  const bool is_known = result.spacing_source != "default";
  std::puts(fmt::format("{}: {} voxels of {:.6g} mm{}, compared {}{}", printable(result.name),
                        to_string(result.shape), fmt::join(result.spacing, " x "),
                        is_known ? "" : " (assumed)", result.alignment, describe_reading(result))
                .c_str());
  if (result.scores.empty()) {
    std::puts("Neither file has a label.\n");
    return;
  }
  std::vector<Row> rows = headed({"label"}, metrics, true);
  for (const Score& score : result.scores) {
    Row& row = rows.emplace_back(1, printable(score.name));
    for (const double value : values_of(score))
      row.push_back(metrics[row.size() - 1].is_count ? fmt::format("{:.0f}", value) : figure(value));
  }
  print_rows(rows);
}

Row row_of(std::string_view name, const std::vector<Average>& averages, const std::vector<Metric>& metrics,
           double Average::*statistic) {
  const std::int64_t count = averages.front().count;
  Row row{printable(name), std::to_string(count)};
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    const Average& average = averages[metric];
    if (metrics[metric].is_count) continue;
    row.push_back(figure(average.*statistic) +
                  (average.count == count ? "" : fmt::format(" ({})", average.count)));
  }
  return row;
}

void print_summary(const Report& report, const std::vector<Metric>& metrics) {
  const Summary summary = summarize(report.results.cases, report.options);
  const auto print_over_cases = [&](std::string_view title, double Average::*statistic) {
    std::puts(
        fmt::format("{} of {} cases; in brackets, how many one covers if that is not all that have the label",
                    title, report.results.cases.size())
            .c_str());
    std::vector<Row> rows = headed({"label", "cases"}, metrics, false);
    for (const RowSummary& row : summary.rows)
      rows.push_back(row_of(row.name, row.averages, metrics, statistic));
    print_rows(rows);
  };
  if (report.results.cases.size() > 1) {
    print_over_cases("Means", &Average::mean);
    print_over_cases("Medians", &Average::median);
  }
  if (summary.over_labels.front().count < 2) return;
  std::vector<Row> rows = headed({"Over", "labels"}, metrics, false);
  rows.push_back(row_of("mean", summary.over_labels, metrics, &Average::mean));
  rows.push_back(row_of("median", summary.over_labels, metrics, &Average::median));
  print_rows(rows);
}

std::string describe_distances(const ScoringOptions& options) {
  const Definitions definitions = definitions_of(options.compare.convention);
  std::string own;
  for (const auto& [name, tolerance] : options.rows.tolerances)
    own += fmt::format(", {} mm for {}", tolerance, printable(name));
  const std::string missing = options.missing_distance
                                  ? fmt::format(", which summaries take as {} mm", *options.missing_distance)
                                  : "";
  return fmt::format(
      "Surfaces are {}.\nDistances are in mm, and inf if one file lacks the label{}.\nhd95 is {}.\n"
      "assd is {}.\nnsd is {}: {} mm{}.\n",
      definitions.surface, missing, definitions.hd95, definitions.assd, definitions.nsd,
      options.compare.tolerance, own);
}

std::string describe_instances(const CompareOptions& options) {
  if (options.instances != Instances::brats)
    return fmt::format("Instances are {}, and match at an IoU over 0.5.\n",
                       name_of_instances(options.instances));
  return fmt::format(
      "Instances follow brats: lesions of over {} mm^3, a dilation of {}, and deepmind's distances with a "
      "penalty of {} mm.\n",
      options.lesions.least_volume, options.lesions.dilation, options.lesions.penalty);
}

std::string conventions_of(const Report& report) {
  const CompareOptions& options = report.options.compare;
  std::string text = fmt::format(
      "The convention is {}. Sizes are slowest axis first. - is undefined. A label that one file lacks has "
      "Dice 0.\n",
      definitions_of(options.convention).name);
  if (options.distances) text += describe_distances(report.options);
  if (options.instances != Instances::none) text += describe_instances(options);
  if (options.threshold) text += fmt::format("The prediction is true from {} up.\n", *options.threshold);
  if (options.reference_threshold)
    text += fmt::format("The reference is true from {} up.\n", *options.reference_threshold);
  if (const std::optional<std::string>& ignore = report.options.rows.ignore)
    text += fmt::format("Voxels where the reference is {} are left out.\n", printable(*ignore));
  if (!report.skipped.empty())
    text += fmt::format("Skipped, as no images: {}\n", printable(some_of(report.skipped)));
  if (const std::optional<CaseOverlay>& overlay = report.results.overlay) {
    text += fmt::format("The overlay shows {}, slice {} along axis {}, where {} voxels disagree.\n",
                        printable(overlay->case_name), overlay->slice, overlay->axis, overlay->disagreements);
  }
  return text;
}

}  // namespace

void print_table(const Report& report) {
  const std::vector<Metric> metrics = metrics_of(report.options.compare);
  for (const CaseResult& result : report.results.cases) print_case(result, metrics);
  print_summary(report, metrics);
  std::fputs(conventions_of(report).c_str(), stdout);
}

}  // namespace faltung::cli
