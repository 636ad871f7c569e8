#include <nlohmann/json.hpp>

#include "compare/alignment.hpp"
#include "compare/metrics.hpp"
#include "compare/report.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Without searching for the key, which would take long among many thousands of labels.
void append(Json& object, std::string_view key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json number(double value) {
  return std::isnan(value) ? Json() : std::isinf(value) ? Json("inf") : Json(value);
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json conventions_of(const Report& report) {
  const CompareOptions& options = report.options.compare;
  Json conventions{{"axes", "slowest first"},
                   {"unit", "mm"},
                   {"surface", "voxels with a face neighbour outside the mask or the image"},
                   {"hd95", "the larger of the two directed 95th percentiles, linearly interpolated"},
                   {"assd", "the mean over both surfaces together"},
                   {"nsd", "the share of both surfaces within the tolerance"},
                   {"one_empty", "dice 0, distances inf, nsd 0; counts in the means"},
                   {"both_empty", "undefined; left out of the means"},
                   {"tolerance", options.tolerance},
                   {"threshold", or_null(options.threshold)},
                   {"ignore", or_null(options.ignore)},
                   {"grid_tolerance", report.options.ignore_geometry ? Json() : Json(grid_tolerance)},
                   {"regions", Json::object()},
                   {"grids", Json::object()},
                   {"skipped", report.skipped}};
  for (const Region& region : options.regions) append(conventions["regions"], region.name, region.labels);
  for (const CaseResult& result : report.results.cases) {
    append(conventions["grids"], result.name,
           {{"shape", result.shape},
            {"spacing", result.spacing},
            {"spacing_from", result.spacing_source},
            {"compared", result.alignment}});
  }
  if (const std::optional<Overlay>& overlay = report.results.overlay) {
    conventions["overlay"] = {{"case", report.results.cases[report.results.overlay_case].name},
                              {"axis", overlay->axis},
                              {"slice", overlay->slice},
                              {"disagreements", overlay->disagreements}};
  }
  return conventions;
}

Json labels_of(const CaseResult& result, std::span<const std::string_view> names) {
  Json labels = Json::object();
  for (const Score& score : result.scores) {
    Json metrics = Json::object();
    for (const double value : metrics_of(score))
      append(metrics, names[metrics.size()],
             metrics.size() < count_metrics ? Json(static_cast<std::int64_t>(value)) : number(value));
    append(labels, score.name, std::move(metrics));
  }
  return labels;
}

Json summary_of(const Report& report, std::span<const std::string_view> names) {
  Json labels = Json::object();
  for (const LabelSummary& summary : summarize(report.results.cases, report.options.compare)) {
    Json metrics = Json::object();
    for (const Mean& mean : summary.means)
      append(metrics, names[metrics.size()], {{"mean", number(mean.value())}, {"cases", mean.cases}});
    append(labels, summary.name, std::move(metrics));
  }
  return labels;
}

}  // namespace

void print_json(const Report& report) {
  const std::span names = metric_names(report.options.compare.distances);
  Json cases = Json::array();
  for (const CaseResult& result : report.results.cases)
    cases.push_back({{"name", result.name}, {"labels", labels_of(result, names)}});
  const Json document{{"format", 1},
                      {"conventions", conventions_of(report)},
                      {"cases", std::move(cases)},
                      {"summary", summary_of(report, names)}};
  print_indented(document);
}

}  // namespace faltung::cli
