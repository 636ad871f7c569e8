#include <fmt/format.h>

#include <algorithm>

#include "compare/metrics.hpp"
#include "compare/report.hpp"
#include "core/layout.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

using Row = std::vector<std::string>;

/// Text in the first column, and figures in the others.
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
}

std::string figure(double value) {
  if (std::isnan(value)) return "-";
  return value > 0 && value < 1e-3 ? fmt::format("{:.1e}", value) : fmt::format("{:.4f}", value);
}

void print_case(const CaseResult& result, std::span<const std::string_view> names) {
  const bool is_known = result.spacing_source != "default";
  std::puts(fmt::format("{}: {} voxels of {:.6g} mm{}, compared {}", printable(result.name),
                        to_string(result.shape), fmt::join(result.spacing, " x "),
                        is_known ? "" : " (assumed)", result.alignment)
                .c_str());
  std::vector<Row> rows{{"label"}};
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  for (const Score& score : result.scores) {
    Row& row = rows.emplace_back(1, printable(score.name));
    for (const double value : metrics_of(score))
      row.push_back(row.size() <= count_metrics ? fmt::format("{:.0f}", value) : figure(value));
  }
  if (result.scores.empty()) {
    std::puts("Neither file has a label.");
  } else {
    print_rows(rows);
  }
  std::puts("");
}

void print_summary(const Report& report, std::span<const std::string_view> names) {
  std::puts(fmt::format(
                "Means of {} cases; in brackets, how many a mean covers if that is fewer than have the label",
                report.results.cases.size())
                .c_str());
  std::vector<Row> rows{{"label", "cases"}};
  rows[0].insert(rows[0].end(), names.begin() + count_metrics, names.end());
  for (const LabelSummary& summary : summarize(report.results.cases, report.options.compare)) {
    const std::int64_t cases = summary.means[0].cases;
    Row& row = rows.emplace_back(Row{printable(summary.name), std::to_string(cases)});
    for (const Mean& mean : std::span(summary.means).subspan(count_metrics))
      row.push_back(figure(mean.value()) + (mean.cases < cases ? fmt::format(" ({})", mean.cases) : ""));
  }
  print_rows(rows);
  std::puts("");
}

std::string conventions_of(const Report& report) {
  const CompareOptions& options = report.options.compare;
  std::string text =
      "Sizes are slowest axis first. - is undefined. A label that one file lacks has Dice 0.\n";
  if (options.distances) {
    text += fmt::format(
        "Distances are in mm between the centres of surface voxels, and inf if one file lacks the label. "
        "hd95 is the\nlarger of the two directions', assd pools both, and nsd is the share within {} mm.\n",
        options.tolerance);
  }
  if (options.threshold)
    text += fmt::format("Values of {} or more are label 1{}.\n", *options.threshold,
                        *options.threshold > 0 ? "" : ", except for the reference's zeros");
  if (options.ignore)
    text += fmt::format("Voxels where the reference is {} are left out.\n", *options.ignore);
  if (!report.skipped.empty())
    text += fmt::format("Skipped, as no images: {}\n", printable(some_of(report.skipped)));
  if (const std::optional<Overlay>& overlay = report.results.overlay) {
    text += fmt::format("The overlay shows {}, slice {} along axis {}, where {} voxels disagree.\n",
                        printable(report.results.cases[report.results.overlay_case].name), overlay->slice,
                        overlay->axis, overlay->disagreements);
  }
  return text;
}

}  // namespace

void print_table(const Report& report) {
  const std::span names = metric_names(report.options.compare.distances);
  for (const CaseResult& result : report.results.cases) print_case(result, names);
  if (report.results.cases.size() > 1) print_summary(report, names);
  std::fputs(conventions_of(report).c_str(), stdout);
}

}  // namespace faltung::cli
