#include <nlohmann/json.hpp>

#include "compare/definitions.hpp"
#include "compare/metrics.hpp"
#include "compare/report.hpp"
#include "compare/summary.hpp"
#include "ops/masks/grids/frame.hpp"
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

/// A label as a number, and a segment's name as text.
Json member_of(const std::string& word, const Report& report) {
  const bool is_name = std::ranges::all_of(report.results.cases, &CaseResult::is_by_name);
  return is_name ? Json(word) : or_null(label_of(word));
}

Json regions_of(const Report& report) {
  Json regions = Json::object();
  for (const WordRegion& region : report.options.rows.regions) {
    Json members = Json::array();
    for (const std::string& word : region.members) members.push_back(member_of(word, report));
    append(regions, region.name, std::move(members));
  }
  return regions;
}

Json instances_of(const CompareOptions& options) {
  if (options.instances == Instances::none) return {};
  Json rules{{"kind", name_of_instances(options.instances)}};
  if (options.instances == Instances::brats) {
    rules.update({{"dilation", options.lesions.dilation},
                  {"least_volume", options.lesions.least_volume},
                  {"penalty", options.lesions.penalty},
                  {"convention", definitions_of(Convention::deepmind).name}});
  }
  return rules;
}

Json conventions_of(const Report& report) {
  const CompareOptions& options = report.options.compare;
  const RowChoice& rows = report.options.rows;
  const Definitions definitions = definitions_of(options.convention);
  Json conventions{{"convention", definitions.name},
                   {"axes", "slowest first"},
                   {"unit", "mm"},
                   {"surface", definitions.surface},
                   {"hd95", definitions.hd95},
                   {"assd", definitions.assd},
                   {"nsd", definitions.nsd},
                   {"one_empty", "dice 0, distances inf, nsd 0; counts in the means"},
                   {"both_empty", "undefined; left out of the means"},
                   {"missing_distance", or_null(report.options.missing_distance)},
                   {"tolerance", options.tolerance},
                   {"tolerances", rows.tolerances},
                   {"instances", instances_of(options)},
                   {"threshold", or_null(options.threshold)},
                   {"reference_threshold", or_null(options.reference_threshold)},
                   {"ignore", rows.ignore ? member_of(*rows.ignore, report) : Json()},
                   {"grid_tolerance", report.options.ignore_geometry ? Json() : Json(masks::grid_tolerance)},
                   {"regions", regions_of(report)},
                   {"grids", Json::object()},
                   {"skipped", report.skipped}};
  for (const CaseResult& result : report.results.cases) {
    append(conventions["grids"], result.name,
           {{"shape", result.shape},
            {"spacing", result.spacing},
            {"spacing_from", result.spacing_source},
            {"compared", result.alignment},
            {"paired_by", result.is_by_name ? "name" : "value"},
            {"reference_read_as", name_of_rule(rule_of(result.scores))}});
  }
  if (const std::optional<CaseOverlay>& overlay = report.results.overlay) {
    conventions["overlay"] = {{"case", overlay->case_name},
                              {"axis", overlay->axis},
                              {"slice", overlay->slice},
                              {"disagreements", overlay->disagreements}};
  }
  return conventions;
}

Json labels_of(const CaseResult& result, const std::vector<Metric>& metrics) {
  Json labels = Json::object();
  for (const Score& score : result.scores) {
    Json values = Json::object();
    for (const double value : values_of(score)) {
      const Metric& metric = metrics[values.size()];
      append(values, metric.name, metric.is_count ? Json(static_cast<std::int64_t>(value)) : number(value));
    }
    append(labels, score.name, std::move(values));
  }
  return labels;
}

/// `unit` is what the averages run over.
Json averages_of(const std::vector<Average>& averages, const std::vector<Metric>& metrics, const char* unit) {
  Json values = Json::object();
  for (const Average& average : averages) {
    append(values, metrics[values.size()].name,
           {{"mean", number(average.mean)}, {"median", number(average.median)}, {unit, average.count}});
  }
  return values;
}

}  // namespace

void print_json(const Report& report) {
  const std::vector<Metric> metrics = metrics_of(report.options.compare);
  Json cases = Json::array();
  for (const CaseResult& result : report.results.cases)
    cases.push_back({{"name", result.name}, {"labels", labels_of(result, metrics)}});
  const Summary summary = summarize(report.results.cases, report.options);
  Json rows = Json::object();
  for (const RowSummary& row : summary.rows)
    append(rows, row.name, averages_of(row.averages, metrics, "cases"));
  const Json document{{"format", 1},
                      {"conventions", conventions_of(report)},
                      {"cases", std::move(cases)},
                      {"summary", std::move(rows)},
                      {"over_labels", averages_of(summary.over_labels, metrics, "labels")}};
  print_indented(document);
}

}  // namespace faltung::cli
