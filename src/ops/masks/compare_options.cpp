#include "ops/masks/compare_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "core/fail.hpp"
#include "ops/masks/instances/instances.hpp"

namespace faltung::masks {
namespace {

using Labels = std::vector<std::int64_t>;

void require_tolerance(double tolerance) {
  if (!std::isfinite(tolerance) || tolerance < 0)
    reject("the tolerance is {}; it must be finite and not negative", tolerance);
}

void require_spacing(const CompareOptions& options, std::size_t rank) {
  if (options.spacing.size() > 1 && options.spacing.size() != rank) {
    reject("the spacing has {} values, but the masks have {} spatial axes; give one for each, or one for all",
           options.spacing.size(), rank);
  }
  // Within these, squares stay far inside the range of float32.
  if (!std::ranges::all_of(options.spacing, [](double step) { return step >= 1e-12 && step <= 1e9; }))
    reject("the spacing is {}; each value must be from 1e-12 to 1e9", fmt::join(options.spacing, ","));
  if (options.distances && rank == 0)
    reject("the masks have no spatial axes, and distances need one to three");
}

void require_regions(const CompareOptions& options, bool is_binary) {
  std::set<std::string_view> names;
  for (const Region& region : options.regions) {
    if (region.name.find_first_not_of("-0123456789") == std::string::npos)
      reject("a region is named '{}', which could be taken for a label; give it a name with a letter",
             region.name);
    if (!names.insert(region.name).second) reject("two regions are named '{}'", region.name);
    if (region.labels.empty()) reject("region '{}' has no labels", region.name);
  }
  if (is_binary && !options.regions.empty())
    reject("regions were named, but a threshold or a bool or packed operand leaves only the label 1");
}

bool is_channel(std::int64_t label, const BatchAxes& axes) { return label >= 0 && label < axes.channels; }

void require_channels(const CompareOptions& options, const BatchAxes& axes) {
  const Labels labels = options.labels.value_or(Labels{});
  if (axes.channels == 1) {
    if (std::ranges::count(labels, 0) > 0)
      reject(
          "label 0 was named, but a lone channel is read like an array without channels; its mask is label "
          "1");
    return;
  }
  if (!options.regions.empty() || options.instances == Instances::labels)
    reject("regions, and labels as instances, need label volumes; take the argmax over the channels");
  for (const std::int64_t label : labels) {
    if (!is_channel(label, axes))
      reject("label {} was named, but there are {} channels, which count from 0", label, axes.channels);
  }
  if (options.ignore && is_channel(*options.ignore, axes)) {
    reject(
        "ignore is {}, which could be a channel or a value in each channel; mark the voxels to leave out "
        "with a "
        "value that is no channel's number, such as -1 or 255",
        *options.ignore);
  }
}

/// The label whose score has this name.
std::optional<std::int64_t> label_named(const std::string& name) {
  const auto parsed = [&]<class T>(T label) {
    std::from_chars(name.data(), name.data() + name.size(), label);
    return std::to_string(label) == name ? std::optional(static_cast<std::int64_t>(label)) : std::nullopt;
  };
  return name.starts_with('-') ? parsed(std::int64_t{}) : parsed(std::uint64_t{});
}

bool can_be_scored(std::int64_t label, const CompareOptions& options, const BatchAxes& axes, bool is_binary) {
  if (axes.channels == 1 && (is_binary || options.instances == Instances::labels)) return label == 1;
  if (options.labels) return std::ranges::count(*options.labels, label) > 0;
  return label != 0 && label != options.ignore && (axes.channels == 1 || is_channel(label, axes));
}

}  // namespace

void require_tolerances(const CompareOptions& options, const BatchAxes& axes, bool is_binary) {
  require_tolerance(options.tolerance);
  for (const auto& [name, tolerance] : options.tolerances) {
    require_tolerance(tolerance);
    const std::optional<std::int64_t> label = label_named(name);
    if (label ? can_be_scored(*label, options, axes, is_binary)
              : std::ranges::count(options.regions, name, &Region::name) > 0)
      continue;
    reject("a tolerance is for '{}', but no score can have that name; {}", name,
           is_binary && axes.channels == 1 ? "two masks have the one score 1"
                                           : "give a label that is scored, or a region's name");
  }
}

Cut cut_of(const CompareOptions& options, const BatchAxes& axes) {
  return {options.reference_threshold, axes.channels == 1 ? options.labels : std::nullopt,
          axes.channels != 1};
}

void require_options(const CompareOptions& options, const MaskView& reference, const BatchAxes& axes,
                     bool is_binary) {
  require_spacing(options, axes.spatial.size());
  if (options.channel_axis) require_channels(options, axes);
  require_regions(options, is_binary);
  if (is_binary) require_cut(cut_of(options, axes), reference);
  require_instance_options(options, axes.volume, is_binary);
  require_tolerances(options, axes, is_binary);
}

}  // namespace faltung::masks
