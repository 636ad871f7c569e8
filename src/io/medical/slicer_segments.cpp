#include "io/medical/slicer_segments.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "core/fail.hpp"
#include "io/medical/nrrd_header.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

constexpr std::string_view prefix = "Segment";

/// By what follows "SegmentN_" in their keys.
using Properties = std::map<std::string_view, std::string_view>;

std::span<const std::string> pairs_of(const ImageHeader& header) {
  const auto* const nrrd = std::any_cast<nrrd::Header>(&header.metadata);
  return nrrd == nullptr ? std::span<const std::string>() : nrrd->pairs;
}

std::map<std::uint32_t, Properties> listed_segments(const ImageHeader& header) {
  std::map<std::uint32_t, Properties> segments;
  for (const std::string_view line : pairs_of(header)) {
    const std::string_view key = line.substr(0, line.find(":="));
    const std::size_t bar = key.find('_');
    if (!key.starts_with(prefix) || bar == std::string_view::npos) continue;
    if (const auto number = parse_number<std::uint32_t>(key.substr(prefix.size(), bar - prefix.size())))
      segments[*number][key.substr(bar + 1)] = trimmed(line.substr(key.size() + 2));
  }
  return segments;
}

/// NRRD escapes line ends and backslashes.
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool is_line_end = text.starts_with("\\n");
    plain += is_line_end ? '\n' : text.front();
    text.remove_prefix(is_line_end || text.starts_with("\\\\") ? 2 : 1);
  }
  return plain;
}

std::string name_of_segment(std::uint32_t number, const Properties& properties) {
  for (const std::string_view key : {"Name", "ID"}) {
    const auto found = properties.find(key);
    if (found != properties.end() && !found->second.empty()) return unescaped(found->second);
  }
  return fmt::format("{}{}", prefix, number);
}

std::optional<std::int64_t> whole_number(std::uint32_t number, const Properties& properties,
                                         std::string_view key, std::int64_t least) {
  const auto found = properties.find(key);
  if (found == properties.end()) return {};
  const auto value = parse_number<std::int64_t>(found->second);
  if (!value || *value < least)
    reject("the header's 'Segment{}_{}' is '{}'; expected a whole number from {} up", number, key,
           excerpt(found->second), least);
  return value;
}

void require_own_voxels(std::vector<Segment> segments) {
  std::ranges::stable_sort(segments, {},
                           [](const Segment& each) { return std::pair(each.layer, each.value); });
  const auto twin = std::ranges::adjacent_find(segments, [](const Segment& first, const Segment& second) {
    return first.layer == second.layer && (!first.value || first.value == second.value);
  });
  if (twin != segments.end())
    reject("the header gives the segments '{}' and '{}' the same voxels", excerpt(twin->name),
           excerpt(std::next(twin)->name));
}

}  // namespace

bool is_empty_segmentation(const ImageHeader& header) {
  return std::ranges::all_of(header.shape, [](std::int64_t extent) { return extent == 1; }) &&
         std::ranges::any_of(pairs_of(header), [](const auto& line) { return line.starts_with(prefix); });
}

bool is_segmentation(const ImageHeader& header) {
  return is_empty_segmentation(header) || !listed_segments(header).empty();
}

std::vector<Segment> segments_of(const ImageHeader& header, std::int64_t layers) {
  for (const std::string& line : pairs_of(header)) {
    if (line.starts_with("Segmentation_") && line.ends_with("Representation:=Fractional labelmap"))
      reject("is a fractional label map; save it as a binary one");
  }
  const bool is_empty = is_empty_segmentation(header);
  std::vector<Segment> segments;
  for (const auto& [number, properties] : listed_segments(header)) {
    std::string name = name_of_segment(number, properties);
    const auto value = whole_number(number, properties, "LabelValue", 1);
    const std::int64_t layer = whole_number(number, properties, "Layer", 0).value_or(layers > 1 ? number : 0);
    if (layer >= layers && !is_empty)
      reject("the segment '{}' is in layer {}, but the file's last is {}", excerpt(name), layer, layers - 1);
    segments.push_back({std::move(name), is_empty ? 0 : layer, value});
  }
  if (!is_empty) require_own_voxels(segments);
  return segments;
}

}  // namespace faltung::io
