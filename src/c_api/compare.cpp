#include "faltung/compare.h"

#include <span>

#include "c_api/mask_arguments.hpp"
#include "faltung/compare.hpp"

using namespace faltung;
using namespace faltung::c_api;

/// C structs beside the C++ ones whose names and labels they point to.
struct faltung_scores {
  explicit faltung_scores(std::vector<Score> scores)
      : originals(std::move(scores)), distances(originals.size()) {
    for (const Score& score : originals) {
      faltung_surface_distances& measured = distances[entries.size()];
      if (const auto& found = score.distances) measured = {found->hd, found->hd95, found->assd, found->nsd};
      entries.push_back({.name = score.name.c_str(),
                         .labels = score.labels.data(),
                         .labels_count = std::ssize(score.labels),
                         .counts = from_counts(score.counts),
                         .distances = score.distances ? &measured : nullptr});
    }
  }

  std::vector<Score> originals;
  std::vector<faltung_surface_distances> distances;
  std::vector<faltung_score> entries;
};

namespace {

/// Lists of labels and regions may be far longer than those of axes.
template <class T>
std::span<const T> to_long_list(const T* values, std::int64_t count, std::string_view name) {
  require_list(values, count, name, std::int64_t{1} << 24);
  return {values, static_cast<std::size_t>(count)};
}

std::vector<std::int64_t> to_labels(const int64_t* labels, std::int64_t count, std::string_view name) {
  const std::span list = to_long_list(labels, count, name);
  return {list.begin(), list.end()};
}

std::vector<Region> to_regions(const faltung_region* given, std::int64_t count) {
  if (given != nullptr && count == 0) reject("regions is set, but regions_count is 0; set both or neither");
  std::vector<Region> regions;
  for (const faltung_region& region : to_long_list(given, count, "regions")) {
    if (region.name == nullptr) reject("the name of region {} is a null pointer", regions.size());
    regions.push_back({region.name, to_labels(region.labels, region.labels_count,
                                              fmt::format("region '{}'", region.name))});
  }
  return regions;
}

CompareOptions to_options(const faltung_compare_options* pointer) {
  const faltung_compare_options given = read_options(pointer);
  CompareOptions options{.regions = to_regions(given.regions, given.regions_count),
                         .ignore = to_optional(given.ignore),
                         .threshold = to_optional(given.threshold),
                         .spacing = to_option_list(given.spacing, given.spacing_count, "spacing"),
                         .distances = given.distances != 0};
  if (given.labels != nullptr || given.labels_count != 0)
    options.labels = to_labels(given.labels, given.labels_count, "labels");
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
