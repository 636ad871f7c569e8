// Results leave as blocks of bytes, since an object for each label would take longer than the GPU's work.

#include "faltung/masks.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "call.hpp"
#include "faltung/compare.hpp"
#include "masks/pack.hpp"
#include "runtime/cpu/interruption.hpp"
#include "view.hpp"

namespace faltung::python {
namespace {

using Labels = std::vector<std::int64_t>;

template <class T>
void read(nb::handle options, const char* name, T& value) {
  value = nb::cast<T>(options.attr(name));
}

template <class T>
nb::bytes bytes_of(const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return nb::bytes(static_cast<const void*>(values.data()), values.size() * sizeof(T));
}

/// A packed mask comes with its shape.
MaskView mask_of(const HeldView& held, const std::optional<Shape>& packed) {
  return packed ? MaskView(held.view, *packed) : MaskView(held.view);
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
  options.on_progress = [](double) {
    Interruption::poll();
    return true;
  };
  return options;
}

/// The row of each label and region's name, the rows of counts, and those of distances if any were measured.
nb::tuple run_compare(nb::handle given, const std::optional<Shape>& packed_prediction,
                      const std::optional<Shape>& packed_reference, const HeldView& prediction,
                      const HeldView& reference, Queue& queue) {
  const CompareOptions options = compare_options(given);
  std::vector<Score> scores;
  call_library([&] {
    scores = compare(mask_of(prediction, packed_prediction), mask_of(reference, packed_reference), options,
                     queue.stream_for(prediction.view));
  });
  nb::dict rows;
  std::vector<Counts> counts;
  std::vector<SurfaceDistances> distances;
  for (const Score& score : scores) {
    const bool is_label = counts.size() < scores.size() - options.regions.size();
    const nb::object key =
        is_label ? nb::steal(PyLong_FromString(score.name.c_str(), nullptr, 10)) : nb::cast(score.name);
    if (!key) throw nb::python_error();
    rows[key] = counts.size();
    counts.push_back(score.counts);
    if (score.distances) distances.push_back(*score.distances);
  }
  return nb::make_tuple(rows, bytes_of(counts), bytes_of(distances));
}

nb::bytes run_count(std::optional<double> threshold, std::optional<std::int64_t> ignore, int batch_axes,
                    const std::string& device, const std::optional<Shape>& packed_prediction,
                    const std::optional<Shape>& packed_reference, const HeldView& prediction,
                    const HeldView& reference, Queue& queue) {
  std::vector<Counts> counts;
  call_library([&] {
    counts = count_masks(mask_of(prediction, packed_prediction), mask_of(reference, packed_reference),
                         {threshold, ignore, batch_axes, device}, queue.stream_for(prediction.view));
  });
  return bytes_of(counts);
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

}  // namespace

void bind_masks(nb::module_& module) {
  module.def("compare", run_compare);
  module.def("count_masks", run_count);
  module.def("confusion_matrix", run_confusion);
  module.def("pack_mask", run_pack);
}

}  // namespace faltung::python
