/// Chooses how an output names its axes and gives its calibration.
///
/// A TIFF image keeps its dialect while that can describe it. An image of another format gets ImageJ's if it
/// is calibrated, or else OME's, since tifffile's has no calibration that others read.

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"
#include "io/tiff/page_tags.hpp"
#include "io/tiff/part.hpp"

namespace faltung::io::tiff {
namespace {

/// Calibration goes by the names of axes.
void name_axes(ImageHeader& header) {
  if (header.scales.empty() || header.axes.find_first_of("XY") != std::string::npos) return;
  if (header.axes.empty()) header.axes.assign(header.shape.size(), 'Q');
  const std::vector<int> spatial = header.spatial_axes();
  for (std::size_t back = 0; back < std::min<std::size_t>(spatial.size(), 2); ++back)
    header.axes[spatial[spatial.size() - 1 - back]] = "XY"[back];
}

/// ImageJ and OME have no axes of length 1 and none named R, and would show a vector as colours.
bool needs_shaped(const ImageHeader& header) {
  const auto outer = static_cast<std::ptrdiff_t>(page_axes_of(header.shape, header.axes).outer);
  return header.is_vector || header.axes.starts_with('R') ||
         std::count(header.shape.begin(), header.shape.begin() + outer, 1) > 0 ||
         (header.axes.find('S') != std::string::npos && extent_of(header, 'S') == 1);
}

Dialect own_dialect(const Part& part) {
  const TiffMetadata& source = part.inherited();
  const ImageHeader& header = part.header;
  if (!part.is_result()) return source.dialect;
  if (part.is_foreign()) {
    if (!is_calibrated(header) || needs_shaped(header)) return Dialect::shaped;
    return as_imagej(header, {}) ? Dialect::imagej : as_ome(header) ? Dialect::ome : Dialect::shaped;
  }
  if (source.dialect == Dialect::imagej && !as_imagej(header, source.properties)) return Dialect::shaped;
  if (source.dialect == Dialect::ome && !as_ome(header)) return Dialect::shaped;
  if (source.dialect != Dialect::plain) return source.dialect;
  const std::string page_axes = page_of(header).axes();
  const bool reads_back = header.axes == page_axes || (header.axes == 'Q' + page_axes && header.shape[0] > 1);
  return reads_back && source.record.empty() ? Dialect::plain : Dialect::shaped;
}

/// Pages without a description tell series apart by size and type alone, and tifffile reads its own
/// descriptions only if every series has one.
bool can_stay_plain(const std::vector<Part*>& parts) {
  std::set<std::pair<PageShape, std::uint32_t>> kinds;
  const bool is_lone = parts.size() == 1 && parts[0]->inherited().tags.descriptions.empty();
  return parts[0]->dialect != Dialect::shaped && !is_lone &&
         std::ranges::all_of(parts, [&](const Part* part) {
           if (part->dialect != Dialect::plain) return true;
           if (part->is_result()) return kinds.emplace(page_of(part->header), 0).second;
           return kinds.emplace(part->source->pages[0].shape, part->source->pages[0].role).second;
         });
}

}  // namespace

void choose_dialects(const std::vector<Part*>& parts, TiffFile* source, bool must_be_ome) {
  for (Part* part : parts) {
    if (part->is_foreign()) name_axes(part->header);
    part->dialect = own_dialect(*part);
  }
  const auto was_ome = [](const Part* part) {
    return (part->source != nullptr ? part->source->metadata : part->inherited()).dialect == Dialect::ome;
  };
  const bool from_ome = std::ranges::any_of(parts, was_ome);
  const bool leaves_ome = std::ranges::any_of(
      parts, [&](const Part* part) { return was_ome(part) && part->dialect != Dialect::ome; });
  for (Part* part : parts) {
    if (leaves_ome && was_ome(part)) part->dialect = Dialect::shaped;
    const bool joins =
        part->is_result() || (part->source->role == Role::image && (!from_ome || was_ome(part)));
    if (from_ome && !leaves_ome && part->is_result() && as_ome(part->header)) part->dialect = Dialect::ome;
    if (!must_be_ome || !joins) continue;
    const ImageHeader& header = part->load_header(source);
    if (!as_ome(header) || (!part->is_result() && part->source->pages[0].shape.depth > 1))
      reject("OME-TIFF cannot hold {} {}; write a plain .tif", to_string(header.shape), name_of(header.type));
    part->dialect = Dialect::ome;
  }
  if (can_stay_plain(parts)) return;
  for (Part* part : parts) {
    if (part->dialect == Dialect::plain) part->dialect = Dialect::shaped;
  }
}

}  // namespace faltung::io::tiff
