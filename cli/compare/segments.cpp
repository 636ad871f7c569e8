#include "compare/segments.hpp"

#include <algorithm>
#include <numeric>

#include "compare/painting.hpp"
#include "core/fail.hpp"

namespace faltung::cli {
namespace {

constexpr Paint ignored_paint = std::numeric_limits<Paint>::max();

Words without_repeats(const Words& words, std::set<std::string> seen) {
  Words kept;
  std::ranges::copy_if(words, std::back_inserter(kept),
                       [&](const auto& word) { return seen.insert(word).second; });
  return kept;
}

Words names_of(const Segments& segments) {
  Words names(segments.size());
  std::ranges::transform(segments, names.begin(), &io::Segment::name);
  return names;
}

Words names_only_in(const Segments& segments, const Segments& others) {
  const Words taken = names_of(others);
  return without_repeats(names_of(segments), {taken.begin(), taken.end()});
}

bool is_among(const Words& names, const io::Segment& segment) {
  return std::ranges::count(names, segment.name) > 0;
}

/// Nothing if the segments of these names lie in several.
std::optional<std::int64_t> layer_of(const Words& names, const Segments& segments) {
  std::set<std::int64_t> layers;
  for (const io::Segment& segment : segments) {
    if (is_among(names, segment)) layers.insert(segment.layer);
  }
  if (layers.size() > 1) return {};
  return layers.empty() ? 0 : *layers.begin();
}

void add_strokes(std::vector<Stroke>& strokes, const Words& names, const Segments& segments, Paint paint) {
  for (const io::Segment& segment : segments) {
    if (is_among(names, segment)) strokes.push_back({&segment, paint});
  }
}

}  // namespace

SegmentPairing::SegmentPairing(Segments predicted, Segments actual, const RowChoice& choice,
                               Instances instances)
    : predicted_(std::move(predicted)), actual_(std::move(actual)), choice_(choice) {
  if (predicted_.size() + actual_.size() + choice.labels.value_or(Words{}).size() >= ignored_paint)
    reject("there are over {} segments; give --pair-by value", ignored_paint - 1);
  if (instances == Instances::labels) {
    names_ = {"1"};
  } else if (choice.labels) {
    names_ = without_repeats(*choice.labels, {});
  } else {
    names_ = without_repeats(names_of(actual_), {});
    std::ranges::move(only_predicted(), std::back_inserter(names_));
    std::erase(names_, choice.ignore);
  }
  std::ranges::transform(choice.regions, std::back_inserter(names_), &WordRegion::name);
  if (instances != Instances::labels) {
    group_rows();
    return;
  }
  std::vector<std::size_t>& rows = sheets_.emplace_back(names_.size());
  std::iota(rows.begin(), rows.end(), 0);
}

Words SegmentPairing::only_predicted() const { return names_only_in(predicted_, actual_); }

Words SegmentPairing::only_actual() const { return names_only_in(actual_, predicted_); }

bool SegmentPairing::has_no_name_in_common() const {
  return !predicted_.empty() && !actual_.empty() && only_actual() == names_only_in(actual_, {});
}

/// Rows cannot overlap if they lie in one layer of each file. A sheet without rows still has an overlay.
void SegmentPairing::group_rows() {
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> sheet_by_layers;
  for (std::size_t row = 0; row < names_.size(); ++row) {
    const std::optional<std::int64_t> predicted = layer_of({names_[row]}, predicted_);
    const std::optional<std::int64_t> actual = layer_of({names_[row]}, actual_);
    std::size_t sheet = sheets_.size();
    if (predicted && actual && row < names_.size() - choice_.regions.size())
      sheet = sheet_by_layers.try_emplace({*predicted, *actual}, sheet).first->second;
    if (sheet == sheets_.size()) sheets_.emplace_back();
    sheets_[sheet].push_back(row);
  }
  if (sheets_.empty()) sheets_.emplace_back();
}

Words SegmentPairing::members_of(std::size_t row) const {
  const std::size_t first_region = names_.size() - choice_.regions.size();
  return row < first_region ? Words{names_[row]} : choice_.regions[row - first_region].members;
}

Sheet SegmentPairing::paint(std::size_t sheet, const ConstView& prediction, const ConstView& reference,
                            CompareOptions options) const {
  Sheet painted{blank_canvas(prediction), blank_canvas(reference), std::move(options), sheets_[sheet]};
  if (painted.options.instances == Instances::labels) {
    paint_instances(painted, prediction, reference);
  } else {
    paint_rows(painted, prediction, reference);
  }
  if (!choice_.ignore) return painted;
  std::vector<Stroke> strokes;
  add_strokes(strokes, {*choice_.ignore}, actual_, ignored_paint);
  paint_segments(reference, strokes, painted.reference);
  painted.options.ignore = ignored_paint;
  return painted;
}

void SegmentPairing::paint_rows(Sheet& sheet, const ConstView& prediction, const ConstView& reference) const {
  std::vector<Stroke> predicted;
  std::vector<Stroke> actual;
  std::vector<std::int64_t>& labels = sheet.options.labels.emplace();
  for (const std::size_t row : sheet.places) {
    const auto paint = static_cast<Paint>(labels.size() + 1);
    labels.push_back(paint);
    add_strokes(predicted, members_of(row), predicted_, paint);
    add_strokes(actual, members_of(row), actual_, paint);
    if (const auto own = choice_.tolerances.find(names_[row]); own != choice_.tolerances.end())
      sheet.options.tolerances[std::to_string(paint)] = own->second;
  }
  paint_segments(prediction, predicted, sheet.prediction);
  paint_segments(reference, actual, sheet.reference);
}

/// Each segment of either file gets a value of its own, whatever its name.
void SegmentPairing::paint_instances(Sheet& sheet, const ConstView& prediction,
                                     const ConstView& reference) const {
  std::vector<Region>& regions = sheet.options.regions;
  for (const WordRegion& region : choice_.regions) regions.push_back({region.name, {}});
  Paint last = 0;
  const auto paint_all = [&](std::string_view role, const Segments& segments, const ConstView& layers,
                             const Array& canvas) {
    std::vector<Stroke> strokes;
    for (const io::Segment& segment : segments) {
      if (segment.name == choice_.ignore) continue;
      strokes.push_back({&segment, ++last});
      for (std::size_t region = 0; region < regions.size(); ++region) {
        if (is_among(choice_.regions[region].members, segment)) regions[region].labels.push_back(last);
      }
    }
    if (paint_segments(layers, strokes, canvas))
      reject("the {}'s segments overlap, and instances cannot; give --instances components", role);
  };
  paint_all("prediction", predicted_, prediction, sheet.prediction);
  paint_all("reference", actual_, reference, sheet.reference);
  for (Region& region : regions) {
    if (region.labels.empty()) region.labels = {last + 1};
  }
  for (const std::string& name : names_) {
    if (const auto own = choice_.tolerances.find(name); own != choice_.tolerances.end())
      sheet.options.tolerances.insert(*own);
  }
}

}  // namespace faltung::cli
