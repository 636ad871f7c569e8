#include "compare/open_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compare/option_names.hpp"
#include "compare/painting.hpp"
#include "core/layout.hpp"
#include "io/naming.hpp"

namespace faltung::cli {
namespace {

bool has_spacing(const io::Grid& grid) {
  return grid.placement != io::Placement::nothing &&
         std::ranges::all_of(grid.spacing, [](double step) { return std::isnormal(step); });
}

/// The library judges the options by operands that have the channels but no voxels.
void require_options(CompareOptions options, std::int64_t channels) {
  options.spacing.clear();
  options.batch_axes = 0;
  if (options.channel_axis) options.channel_axis = 0;
  const std::uint8_t never_read = 0;
  const ConstView nothing(&never_read, {channels, 0});
  (void)with_option_names([&] { return compare(nothing, nothing, options); });
}

void keep_worse(std::optional<CaseOverlay>& worst, CaseOverlay other) {
  if (!worst || other.disagreements > worst->disagreements) worst = std::move(other);
}

Shape indices_of(std::int64_t item, Shape batch) {
  for (std::size_t axis = batch.size(); axis-- > 0;) item /= std::exchange(batch[axis], item % batch[axis]);
  return batch;
}

/// The last three axes at these indices along the others, of which any further ones are 0.
ConstView volume_at(const ConstView& voxels, const Shape& indices) {
  Address first = voxels.address();
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    first.offset += indices[axis] * voxels.strides()[axis];
  return {first, voxels.type(), Shape(voxels.shape().end() - 3, voxels.shape().end()),
          Strides(voxels.strides().end() - 3, voxels.strides().end())};
}

/// Segments that do not overlap have no axis of layers.
ConstView with_layer_axis(const ConstView& voxels) {
  if (voxels.rank() > 3) return voxels;
  Shape shape = voxels.shape();
  Strides strides = voxels.strides();
  shape.insert(shape.begin(), 1);
  strides.insert(strides.begin(), 0);
  return {voxels.address(), voxels.type(), shape, strides};
}

}  // namespace

OpenCase::OpenCase(const Case& files, const ScoringOptions& options)
    : options_(options),
      prediction_(files.prediction, files.prediction_image, options.axes),
      reference_(files.reference, files.reference_image, options.axes),
      compare_(options.compare) {
  const bool are_segmentations = prediction_.is_segmentation() && reference_.is_segmentation();
  if (options.pairing == Pairing::name || (are_segmentations && !options.pairing)) {
    pair_segments();
  } else {
    prediction_.require_known_axes();
    reference_.require_known_axes();
    compare_ = with_labels(compare_, options.rows);
    compare_.batch_axes = options.axes.batch.value_or(0);
    if (options.axes.channel) compare_.channel_axis = compare_.batch_axes;
    require_options(compare_, options.axes.channel ? reference_.layout().layers.back() : 1);
  }
  if (!options.ignore_geometry) widen_extents();
  alignment_ = align_files();
  const LabelLayout& layout = reference_.layout();
  grid_ = layout.grid;
  io::naming(layout.file, [&] {
    if (options.draws_overlay) require_drawable();
    result_.spacing_source = settle_spacing();
  });
  result_.name = files.name;
  result_.shape = LabelLayout{{}, grid_, {}}.shape();
  result_.spacing = spacing_of(grid_);
  result_.alignment = alignment_.name();
  const bool needs_spacing = compare_.distances || compare_.instances == Instances::brats;
  compare_.spacing = needs_spacing ? result_.spacing : std::vector<double>{};
}

void OpenCase::pair_segments() {
  const std::string& file = reference_.layout().file;
  Segments predicted = prediction_.segments();
  const SegmentPairing& pairing =
      pairing_.emplace(std::move(predicted), reference_.segments(), options_.rows, compare_.instances);
  if (compare_.threshold || compare_.reference_threshold || options_.axes.channel || options_.axes.batch)
    reject("{}: segments that pair by name take no threshold, channels or batch; give --pair-by value", file);
  result_.is_by_name = true;
  if (options_.pairing || compare_.instances == Instances::labels) return;
  const Words found = pairing.only_predicted();
  const Words missed = pairing.only_actual();
  if (pairing.has_no_name_in_common()) {
    reject(
        "{} has the segments {}, but {} has {}; give --pair-by value if they are the same under other names, "
        "or --pair-by name if all are to score 0",
        prediction_.layout().file, some_of(found), file, some_of(missed));
  }
  if (!found.empty() && !missed.empty())
    result_.unpaired = fmt::format("{}, {}", some_of(found), some_of(missed));
}

void OpenCase::widen_extents() {
  const io::Grid predicted = prediction_.layout().grid;
  const io::Grid actual = reference_.layout().grid;
  if (prediction_.is_empty_segmentation()) {
    prediction_.widen({actual});
    return;
  }
  if (reference_.is_empty_segmentation()) {
    reference_.widen({predicted});
    return;
  }
  const std::optional<WiderGrid> first = widened(predicted, actual);
  const std::optional<WiderGrid> second = widened(actual, predicted);
  // What lies outside any other file is not known.
  const auto can_take = [](const LabelFile& file, const WiderGrid& wider) {
    return file.is_segmentation() || wider.grid.extents == file.layout().grid.extents;
  };
  if (!first || !second || !can_take(prediction_, *first) || !can_take(reference_, *second)) return;
  prediction_.widen(*first);
  reference_.widen(*second);
}

Alignment OpenCase::align_files() const {
  LabelLayout predicted = prediction_.layout();
  const io::Grid& grid = reference_.layout().grid;
  if (options_.axes.channel && predicted.grid.rank() != grid.rank() &&
      predicted.grid.extents != grid.extents) {
    reject("{} is {}, but {} is {}; --channel-axis is for both files, so beside labels take the argmax",
           predicted.file, to_string(predicted.shape()), reference_.layout().file,
           to_string(reference_.layout().shape()));
  }
  if (pairing_) predicted.layers = reference_.layout().layers;
  return align(predicted, reference_.layout(), {options_.ignore_geometry, compare_.distances});
}

void OpenCase::require_drawable() const {
  const LabelLayout& layout = reference_.layout();
  if (options_.axes.channel && layout.layers.back() != 1)
    reject("has {} channels, but --overlay draws labels; take the argmax over them", layout.layers.back());
  if (element_count(layout.shape()) == 0) reject("has no voxels to draw");
}

std::string_view OpenCase::settle_spacing() {
  if (has_spacing(grid_)) return "reference";
  if (const io::Grid& other = prediction_.layout().grid; has_spacing(other) && !options_.ignore_geometry) {
    grid_.spacing = other.spacing;
    return "prediction";
  }
  const std::vector<double>& given = options_.compare.spacing;
  if (given.size() > 1 && given.size() != grid_.rank())
    reject("has {} spatial axes, but --spacing has {} values; give one for each, or one for all",
           grid_.rank(), given.size());
  grid_.spacing = {1, 1, 1};
  for (std::size_t axis = 0; axis < grid_.rank() && !given.empty(); ++axis)
    grid_.spacing.at(axis) = given[given.size() == 1 ? 0 : given.size() - 1 - axis];
  return given.empty() ? "default" : "--spacing";
}

void OpenCase::add_rows_to(OfferedRows& offered) const {
  (pairing_ ? offered.has_names : offered.has_values) = true;
  if (!pairing_) return;
  for (const Segments* segments : {&pairing_->predicted(), &pairing_->actual()}) {
    for (const io::Segment& segment : *segments) offered.segments.insert(segment.name);
  }
}

double OpenCase::working_bytes() const { return prediction_.working_bytes() + reference_.working_bytes(); }

void OpenCase::read() {
  const bool has_threshold = compare_.threshold.has_value();
  predicted_ = prediction_.read(has_threshold ? "" : "--threshold");
  actual_ = reference_.read(has_threshold || compare_.reference_threshold ? "" : "--reference-threshold");
  if (reference_.may_hide_channels() && !options_.axes.batch && !options_.axes.channel)
    io::naming(reference_.layout().file, [&] { refuse_if_one_hot(actual_->memory, compare_.ignore); });
  predicted_->voxels = aligned(predicted_->voxels, alignment_, 3);
}

std::vector<Score> OpenCase::scores_of(const ConstView& prediction, const ConstView& reference,
                                       const CompareOptions& options) const {
  return with_option_names([&] {
    return compare(aligned(prediction, {}, grid_.rank()), aligned(reference, {}, grid_.rank()), options);
  });
}

std::vector<CaseResult> OpenCase::score(const std::function<bool(double)>& progress) {
  return io::naming(fmt::format("{} against {}", prediction_.layout().file, reference_.layout().file), [&] {
    if (pairing_) {
      score_segments(*pairing_, progress);
      return std::vector{result_};
    }
    compare_.on_progress = progress;
    return split_by_item(scores_of(predicted_->voxels, actual_->voxels, compare_));
  });
}

void OpenCase::score_segments(const SegmentPairing& pairing, const std::function<bool(double)>& progress) {
  const ConstView prediction = with_layer_axis(predicted_->voxels);
  const ConstView reference = with_layer_axis(actual_->voxels);
  result_.has_stray_values =
      has_stray_values(prediction, pairing.predicted()) || has_stray_values(reference, pairing.actual());
  result_.scores.resize(pairing.row_names().size());
  for (std::size_t index = 0; index < pairing.sheet_count(); ++index) {
    Sheet sheet = pairing.paint(index, prediction, reference, compare_);
    sheet.options.on_progress = [&](double done) {
      return progress((static_cast<double>(index) + done) / static_cast<double>(pairing.sheet_count()));
    };
    const std::vector<Score> scores = scores_of(sheet.prediction, sheet.reference, sheet.options);
    for (std::size_t score = 0; score < scores.size(); ++score) {
      const std::size_t row = sheet.places[score];
      result_.scores[row] = scores[score];
      result_.scores[row].name = pairing.row_names()[row];
    }
    if (!options_.draws_overlay) continue;
    keep_worse(overlay_,
               {draw_overlay(sheet.prediction, sheet.reference, grid_, sheet.options, scores), result_.name});
  }
}

std::vector<CaseResult> OpenCase::split_by_item(std::vector<Score> scores) const {
  const Shape& layers = reference_.layout().layers;
  const Shape batch(layers.begin(), layers.begin() + compare_.batch_axes);
  std::vector<CaseResult> results(element_count(batch), result_);
  for (std::int64_t item = 0; item < std::ssize(results) && !batch.empty(); ++item)
    results[item].name += fmt::format("[{}]", fmt::join(indices_of(item, batch), "]["));
  for (Score& score : scores) results[score.item].scores.push_back(std::move(score));
  return results;
}

std::optional<CaseOverlay> OpenCase::overlay(const std::vector<CaseResult>& results) {
  const Shape& layers = reference_.layout().layers;
  for (std::int64_t item = 0; item < std::ssize(results) && !pairing_; ++item) {
    const Shape indices = indices_of(item, Shape(layers.begin(), layers.begin() + compare_.batch_axes));
    keep_worse(overlay_,
               {draw_overlay(volume_at(predicted_->voxels, indices), volume_at(actual_->voxels, indices),
                             grid_, compare_, results[item].scores),
                results[item].name});
  }
  return overlay_;
}

}  // namespace faltung::cli
