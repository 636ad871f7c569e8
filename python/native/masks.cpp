// Results leave as blocks of bytes, since an object for each label would take longer than the GPU's work.

#include "faltung/masks.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"
#include "faltung/compare.hpp"
#include "faltung/grids.hpp"
#include "ops/masks/engine.hpp"
#include "ops/masks/given_memory.hpp"
#include "options.hpp"
#include "runtime/cpu/interruption.hpp"
#include "view.hpp"

namespace faltung::python {
namespace {

using Labels = std::vector<std::int64_t>;

template <class T>
nb::bytes bytes_of(const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return nb::bytes(static_cast<const void*>(values.data()), values.size() * sizeof(T));
}

/// A packed mask comes with its shape.
MaskView mask_of(const HeldView& held, const std::optional<Shape>& packed) {
  return packed ? MaskView(held.view, *packed) : MaskView(held.view);
}

void read_instances(nb::handle given, CompareOptions& options) {
  if (given.attr("instances").is_none()) return;
  read(given, "instances", options.instances, {"components", "labels", "brats"}, Instances::components);
  const auto rules = nb::cast<nb::dict>(given.attr("lesions"));
  if (rules.contains("dilation")) options.lesions.dilation = nb::cast<int>(rules["dilation"]);
  if (rules.contains("least_volume")) options.lesions.least_volume = nb::cast<double>(rules["least_volume"]);
  if (rules.contains("penalty")) options.lesions.penalty = nb::cast<double>(rules["penalty"]);
}

CompareOptions compare_options(nb::handle given) {
  CompareOptions options;
  read(given, "labels", options.labels);
  for (const nb::handle region : given.attr("regions")) {
    auto [name, labels] = nb::cast<std::pair<std::string, Labels>>(region);
    options.regions.push_back({std::move(name), std::move(labels)});
  }
  read(given, "ignore", options.ignore);
  read(given, "threshold", options.threshold);
  read(given, "spacing", options.spacing);
  read(given, "distances", options.distances);
  read(given, "tolerance", options.tolerance);
  read(given, "device", options.device);
  read(given, "tolerances", options.tolerances);
  read(given, "reference_threshold", options.reference_threshold);
  read(given, "batch_axes", options.batch_axes);
  read(given, "channel_axis", options.channel_axis);
  read(given, "convention", options.convention, {"monai", "medpy", "deepmind"}, Convention::monai);
  read_instances(given, options);
  options.on_progress = [](double) {
    Interruption::poll();
    return true;
  };
  return options;
}

/// `InstanceScores` without its optional.
struct InstanceRow {
  std::int64_t tp, fp, fn;
  double f1, pq, dice, hd95;
};

/// A label is an integer, and a region's name has a letter.
nb::object key_of(const Score& score) {
  const bool is_label = score.name.find_first_not_of("-0123456789") == std::string::npos;
  nb::object key =
      is_label ? nb::steal(PyLong_FromString(score.name.c_str(), nullptr, 10)) : nb::cast(score.name);
  if (!key) throw nb::python_error();
  return key;
}

/// For each item the row of each key, the rows of counts, of distances and of instances, and the rule.
nb::tuple run_compare(nb::handle given, const std::optional<Shape>& packed_prediction,
                      const std::optional<Shape>& packed_reference, const HeldView& prediction,
                      const HeldView& reference, Queue& queue) {
  const CompareOptions options = compare_options(given);
  std::vector<Score> scores;
  call_library([&] {
    scores = compare(mask_of(prediction, packed_prediction), mask_of(reference, packed_reference), options,
                     queue.stream_for(prediction.view));
  });
  std::vector<nb::dict> rows(
      masks::items_in(packed_prediction.value_or(prediction.view.shape()), options.batch_axes));
  std::vector<Counts> counts;
  std::vector<SurfaceDistances> distances;
  std::vector<InstanceRow> instances;
  for (const Score& score : scores) {
    rows[score.item][key_of(score)] = counts.size();
    counts.push_back(score.counts);
    if (score.distances) distances.push_back(*score.distances);
    if (const auto& found = score.instances) {
      instances.push_back({found->instance_tp, found->instance_fp, found->instance_fn, found->f1, found->pq,
                           found->instance_dice, found->instance_hd95.value_or(0)});
    }
  }
  const ReferenceRule rule = scores.empty() ? ReferenceRule::labels : scores.front().reference_rule;
  return nb::make_tuple(rows, bytes_of(counts), bytes_of(distances), bytes_of(instances),
                        static_cast<int>(rule));
}

nb::bytes run_count(nb::handle given, const std::optional<Shape>& packed_prediction,
                    const std::optional<Shape>& packed_reference, const HeldView& prediction,
                    const HeldView& reference, Queue& queue) {
  CountOptions options;
  read(given, "threshold", options.threshold);
  read(given, "reference_threshold", options.reference_threshold);
  read(given, "labels", options.labels);
  read(given, "ignore", options.ignore);
  read(given, "batch_axes", options.batch_axes);
  read(given, "device", options.device);
  std::vector<Counts> counts;
  call_library([&] {
    counts = count_masks(mask_of(prediction, packed_prediction), mask_of(reference, packed_reference),
                         options, queue.stream_for(prediction.view));
  });
  return bytes_of(counts);
}

/// The five ratios of each row of counts.
nb::bytes ratios_of(const nb::bytes& rows) {
  std::vector<std::array<double, 5>> ratios;
  for (const Counts& row : std::span(static_cast<const Counts*>(rows.data()), rows.size() / sizeof(Counts)))
    ratios.push_back({row.dice(), row.iou(), row.precision(), row.recall(), row.specificity()});
  return bytes_of(ratios);
}

nb::tuple run_confusion(std::optional<std::int64_t> ignore, const std::string& device,
                        const HeldView& prediction, const HeldView& reference, Queue& queue) {
  ConfusionMatrix matrix;
  call_library([&] {
    matrix = confusion_matrix(prediction.view, reference.view, {ignore, device},
                              queue.stream_for(prediction.view));
  });
  return nb::make_tuple(bytes_of(matrix.labels), bytes_of(matrix.pairs));
}

void run_pack(std::optional<double> threshold, const HeldView& mask, const HeldView& bits, Queue& queue) {
  call_library(
      [&] { masks::pack_into(mask.view, bits.view.address(), {threshold}, queue.stream_for(bits.view)); });
}

std::int64_t run_components(std::optional<double> threshold, const std::string& device,
                            const std::optional<Shape>& packed, const HeldView& labels,
                            const HeldView& numbers, Queue& queue) {
  std::int64_t count = 0;
  call_library([&] {
    count = masks::label_into(mask_of(labels, packed), numbers.view, {threshold, device},
                              queue.stream_for(numbers.view));
  });
  return count;
}

VoxelGrid grid_of(nb::handle given) {
  VoxelGrid grid;
  read(given, "shape", grid.shape);
  read(given, "spacing", grid.spacing);
  read(given, "directions", grid.directions);
  read(given, "origin", grid.origin);
  return grid;
}

nb::tuple run_alignment(nb::handle prediction, nb::handle reference, bool ignore_geometry, bool distances) {
  const GridAlignment found =
      align_grids(grid_of(prediction), grid_of(reference), {ignore_geometry, distances});
  return nb::make_tuple(found.axes, found.is_flipped, found.spacing);
}

}  // namespace

void bind_masks(nb::module_& module) {
  module.def("compare", run_compare);
  module.def("count_masks", run_count);
  module.def("ratios", ratios_of);
  module.def("confusion_matrix", run_confusion);
  module.def("pack_mask", run_pack);
  module.def("label_components", run_components);
  module.def("align_grids", run_alignment);
}

}  // namespace faltung::python
