#include "compare/metrics.hpp"

namespace faltung::cli {

std::vector<Metric> metrics_of(const CompareOptions& options) {
  std::vector<Metric> metrics;
  const auto add = [&](std::initializer_list<std::string_view> names, Metric metric) {
    for (const std::string_view name : names) {
      metric.name = name;
      metrics.push_back(metric);
    }
  };
  add({"tp", "fp", "fn", "tn"}, {.name = {}, .is_count = true});
  add({"dice", "iou", "precision", "recall", "specificity"}, {});
  if (options.distances) add({"hd", "hd95", "assd", "nsd"}, {});
  if (options.instances == Instances::none) return metrics;
  add({"instance_tp", "instance_fp", "instance_fn"}, {.name = {}, .is_count = true});
  add({"f1", "pq"}, {});
  // BraTS rewards a prediction that rightly finds nothing, and its means count that.
  metrics.push_back({.name = "instance_dice", .rates_absence = true});
  if (options.distances) metrics.push_back({.name = "instance_hd95", .rates_absence = true});
  return metrics;
}

std::vector<double> values_of(const Score& score) {
  std::vector<double> values;
  const auto add = [&](auto... numbers) { (values.push_back(static_cast<double>(numbers)), ...); };
  const Counts& counts = score.counts;
  add(counts.tp, counts.fp, counts.fn, counts.tn);
  add(counts.dice(), counts.iou(), counts.precision(), counts.recall(), counts.specificity());
  if (const auto& found = score.distances) add(found->hd, found->hd95, found->assd, found->nsd);
  if (const auto& found = score.instances) {
    add(found->instance_tp, found->instance_fp, found->instance_fn, found->f1, found->pq,
        found->instance_dice);
    if (found->instance_hd95) add(*found->instance_hd95);
  }
  return values;
}

}  // namespace faltung::cli
