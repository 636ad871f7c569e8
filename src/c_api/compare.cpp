#include "faltung/compare.h"

#include <limits>

#include "c_api/mask_arguments.hpp"
#include "faltung/compare.hpp"

using namespace faltung;
using namespace faltung::c_api;

/// C structs beside the C++ ones whose names and labels they point to.
struct faltung_scores {
  explicit faltung_scores(std::vector<Score> scores)
      : originals(std::move(scores)), distances(originals.size()), instances(originals.size()) {
    for (const Score& score : originals) {
      faltung_surface_distances& measured = distances[entries.size()];
      if (const auto& found = score.distances) measured = {found->hd, found->hd95, found->assd, found->nsd};
      faltung_instance_scores& matched = instances[entries.size()];
      if (const auto& found = score.instances) {
        matched = {found->instance_tp,
                   found->instance_fp,
                   found->instance_fn,
                   found->f1,
                   found->pq,
                   found->instance_dice,
                   found->instance_hd95.value_or(std::numeric_limits<double>::quiet_NaN())};
      }
      entries.push_back({.name = score.name.c_str(),
                         .labels = score.labels.data(),
                         .labels_count = std::ssize(score.labels),
                         .counts = from_counts(score.counts),
                         .distances = score.distances ? &measured : nullptr,
                         .instances = score.instances ? &matched : nullptr,
                         .item = score.item,
                         .reference_rule = static_cast<faltung_reference_rule>(score.reference_rule),
                         .convention = static_cast<faltung_convention>(score.convention)});
    }
  }

  std::vector<Score> originals;
  std::vector<faltung_surface_distances> distances;
  std::vector<faltung_instance_scores> instances;
  std::vector<faltung_score> entries;
};

namespace {

std::vector<Region> to_regions(const faltung_region* given, std::int64_t count) {
  if (given != nullptr && count == 0) reject("regions is set, but regions_count is 0; set both or neither");
  std::vector<Region> regions;
  for (const faltung_region& region : to_long_list(given, count, "regions")) {
    if (region.name == nullptr) reject("the name of region {} is a null pointer", regions.size());
    const std::span labels =
        to_long_list(region.labels, region.labels_count, fmt::format("region '{}'", region.name));
    regions.push_back({region.name, {labels.begin(), labels.end()}});
  }
  return regions;
}

std::map<std::string, double> to_tolerances(const faltung_tolerance* given, std::int64_t count) {
  if (given != nullptr && count == 0)
    reject("tolerances is set, but tolerances_count is 0; set both or neither");
  std::map<std::string, double> tolerances;
  for (const faltung_tolerance& each : to_long_list(given, count, "tolerances")) {
    if (each.name == nullptr) reject("the name of tolerance {} is a null pointer", tolerances.size());
    if (!tolerances.emplace(each.name, each.tolerance).second)
      reject("two tolerances are for '{}'", each.name);
  }
  return tolerances;
}

CompareOptions to_options(const faltung_compare_options* pointer) {
  const faltung_compare_options given = read_options(pointer);
  CompareOptions options{
      .labels = to_labels(given.labels, given.labels_count, "labels"),
      .regions = to_regions(given.regions, given.regions_count),
      .ignore = to_optional(given.ignore),
      .threshold = to_optional(given.threshold),
      .spacing = to_option_list(given.spacing, given.spacing_count, "spacing"),
      .distances = given.distances != 0,
      .convention = to_enum<Convention>(given.convention, FALTUNG_CONVENTION_DEEPMIND, "convention"),
      .tolerances = to_tolerances(given.tolerances, given.tolerances_count),
      .instances = to_enum<Instances>(given.instances, FALTUNG_INSTANCES_BRATS, "instances"),
      .reference_threshold = to_optional(given.reference_threshold),
      .batch_axes = to_small(given.batch_axes, "batch_axes")};
  if (const faltung_lesion_rules* const rules = given.lesions)
    options.lesions = {to_small(rules->dilation, "dilation"), rules->least_volume, rules->penalty};
  if (given.channel_axis != nullptr) options.channel_axis = to_small(*given.channel_axis, "channel_axis");
  if (given.tolerance != nullptr) options.tolerance = *given.tolerance;
  if (given.device != nullptr) options.device = given.device;
  options.on_progress = to_callback(given.on_progress, given.context);
  return options;
}

}  // namespace

faltung_status faltung_compare(faltung_mask_view prediction, faltung_mask_view reference,
                               const faltung_compare_options* options, const faltung_stream* stream,
                               faltung_scores** scores) {
  return create(scores, "scores", [&] {
    return compare(to_mask(prediction, "prediction"), to_mask(reference, "reference"), to_options(options),
                   to_stream(stream));
  });
}

void faltung_scores_destroy(faltung_scores* scores) { delete scores; }

int64_t faltung_scores_count(const faltung_scores* scores) {
  return value_or_zero([&] { return std::ssize(non_null(scores, "scores")->entries); });
}

const faltung_score* faltung_scores_at(const faltung_scores* scores, int64_t index) {
  return index >= 0 && index < faltung_scores_count(scores) ? &scores->entries[index] : nullptr;
}
