#include "io/tiff/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::io::tiff {
namespace {

/// The first description that follows a convention, or else any.
std::string description_of(const TiffFile& file, const Page& page) {
  std::string found;
  for (const std::string& text : file.tags(page, {TIFFTAG_IMAGEDESCRIPTION}).descriptions) {
    if (dialect_of(found) == Dialect::plain) found = text;
  }
  return found;
}

/// How many planes can lie in one run with the page's own. Many writers put the directory after that.
std::int64_t room_for_planes(TiffFile& file, const Page& page) {
  file.select(page);
  if (!file.has_plain_strips()) return 1;
  const std::uint64_t start = TIFFGetStrileOffset(file.handle(), 0);
  if (page.position < start) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(page.position - start) / element_count(page.shape.shape()) /
         std::max(page.shape.bits / 8, 1);
}

Series plain_series(TiffFile& file, std::vector<Page> pages) {
  // MetaMorph has six numbers for each plane of its one directory.
  const Tags planes = file.tags(pages.front(), {metamorph_planes});
  const bool is_stk = pages.size() == 1 && planes.has(metamorph_planes);
  const auto count =
      static_cast<std::int64_t>(is_stk ? planes.entries.at(metamorph_planes).count() : pages.size());
  Series series = series_of({count}, "Q", std::move(pages));
  series.single_directory = is_stk && count > 1;
  series.metadata.dialect = Dialect::plain;
  return series;
}

/// Divides pages of one size, type and role.
void add_series(TiffFile& file, std::span<const Page> alike, std::vector<Series>& all) {
  std::vector<Page> unclaimed;
  const auto is_described = [&](const Page& page) {
    return dialect_of(description_of(file, page)) != Dialect::plain;
  };
  while (!alike.empty()) {
    const std::string description = description_of(file, alike.front());
    const Dialect dialect = dialect_of(description);
    std::optional<Series> series;
    if (dialect == Dialect::imagej)
      series = read_imagej(description, alike, room_for_planes(file, alike.front()));
    if (dialect == Dialect::shaped) series = read_shaped(description, alike);
    // Some programs copy the description of one plane to the first page of a stack.
    if (series && series->shape == alike.front().shape.shape() && alike.size() > 1 &&
        !is_described(alike[1])) {
      const TiffMetadata metadata = series->metadata;
      series =
          plain_series(file, {alike.begin(), std::find_if(alike.begin() + 1, alike.end(), is_described)});
      series->metadata = metadata;
    }
    if (!series) unclaimed.push_back(alike.front());
    alike = alike.subspan(series ? series->pages.size() : 1);
    if (series) all.push_back(*std::move(series));
  }
  if (!unclaimed.empty()) all.push_back(plain_series(file, std::move(unclaimed)));
}

std::vector<Series> main_series(TiffFile& file, const std::vector<Page>& pages, const Path& path) {
  std::vector<Series> all;
  const std::string description = description_of(file, pages.front());
  if (dialect_of(description) == Dialect::ome) all = read_ome(description, pages, path.filename().string());
  std::vector<bool> is_claimed(pages.size());
  for (const Series& series : all) {
    for (const Page& page : series.pages) is_claimed[page.number] = true;
  }
  std::map<std::pair<PageShape, std::uint32_t>, std::vector<Page>> kinds;
  for (const Page& page : pages) {
    if (!is_claimed[page.number]) kinds[{page.shape, page.role}].push_back(page);
  }
  const std::ptrdiff_t described = std::ssize(all);
  for (const auto& kind : kinds) add_series(file, kind.second, all);
  std::ranges::sort(all.begin() + described, all.end(), {},
                    [](const Series& series) { return series.pages.front().number; });
  return all;
}

/// Slide scanners do not mark their levels, which are tiled images with the proportions of the first.
bool is_unmarked_level(const Series& series, const Series& first) {
  const PageShape& small = series.pages.front().shape;
  const PageShape& large = first.pages.front().shape;
  const double factor = static_cast<double>(large.width) / static_cast<double>(small.width);
  return first.pages.front().is_tiled && series.metadata.dialect == Dialect::plain && factor > 1.9 &&
         series.pages.size() <= first.pages.size() && small.samples == large.samples &&
         small.bits == large.bits &&
         std::abs(static_cast<double>(large.height) / factor - static_cast<double>(small.height)) < 2;
}

Role role_of(const TiffFile& file, const Series& series, const Series& first) {
  const Page& page = series.pages.front();
  if (series.metadata.dialect == Dialect::ome) return Role::image;
  if ((page.role & FILETYPE_REDUCEDIMAGE) == 0) {
    return page.role != 0 ? Role::mask : is_unmarked_level(series, first) ? Role::preview : Role::image;
  }
  const std::string words = lower_case(description_of(file, page));
  const bool is_other = words.find("label") != std::string::npos || words.find("macro") != std::string::npos;
  return is_other && series.metadata.dialect == Dialect::plain ? Role::attachment : Role::preview;
}

/// Each series that is no image belongs to the last image that starts before it.
void assign_roles(const TiffFile& file, std::vector<Series>& all) {
  for (Series& series : all) series.role = role_of(file, series, all.front());
  const auto is_image = [](const Series& series) { return series.role == Role::image; };
  if (std::ranges::none_of(all, is_image)) all.front().role = Role::image;
  const auto others = std::ranges::stable_partition(all, is_image);
  std::map<std::size_t, std::size_t> starts{{0, 0}};
  for (auto image = all.begin(); image != others.begin(); ++image)
    starts[image->pages.front().number] = image - all.begin();
  for (Series& series : others)
    series.owner = std::prev(starts.upper_bound(series.pages.front().number))->second;
}

/// The SubIFDs of one rank, over all the pages that have one like the first page's.
Series nested_series(const Series& parent, std::size_t rank) {
  std::vector<Page> pages;
  for (const Page& page : parent.pages) {
    if (rank < page.nested.size() && page.nested[rank].shape == parent.pages.front().nested[rank].shape)
      pages.push_back(page.nested[rank]);
  }
  const std::size_t outer =
      parent.shape.size() - std::min(parent.shape.size(), parent.pages.front().shape.shape().size());
  Shape extents = parent.shape;
  extents.resize(outer);
  const auto count = std::ssize(pages);
  Series series = element_count(extents) == count ? series_of(extents, parent.axes, std::move(pages))
                                                  : series_of({count}, "Q", std::move(pages));
  series.metadata.dialect = Dialect::plain;
  series.role = role_of_nested(series.pages.front(), parent.pages.front());
  series.is_nested = true;
  return series;
}

}  // namespace

Series series_of(const Shape& extents, std::string_view names, std::vector<Page> pages) {
  Series series{{}, {}, std::move(pages)};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    series.shape.push_back(extents[axis]);
    series.axes += names[axis];
  }
  const PageShape& page = series.pages.front().shape;
  std::ranges::copy(page.shape(), std::back_inserter(series.shape));
  series.axes += page.axes();
  return series;
}

bool shorten(Shape& extents, std::int64_t claimed, std::int64_t held) {
  std::int64_t& slowest = *std::ranges::find_if(extents, [](std::int64_t extent) { return extent > 1; });
  const std::int64_t step = claimed / slowest;
  if (held % step == 0) slowest = held / step;
  return held % step == 0;
}

std::string note_on_stop(std::int64_t claimed, std::int64_t held) {
  return fmt::format("the description counts {} planes, but the file is whole and has {}, which are read",
                     claimed, held);
}

Role role_of_nested(const Page& nested, const Page& parent) {
  if (nested.role == FILETYPE_MASK) return Role::mask;
  return nested.role != 0 || nested.shape.width < parent.shape.width ? Role::preview : Role::attachment;
}

Dialect dialect_of(const std::string& description) {
  const auto has = [&](const char* part) { return description.find(part) != std::string::npos; };
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")) return Dialect::imagej;
  if (description.starts_with('<') && has("openmicroscopy.org") && has("Pixels")) return Dialect::ome;
  const bool is_shaped =
      description.starts_with("shape=(") || (description.starts_with('{') && has("\"shape\""));
  return is_shaped ? Dialect::shaped : Dialect::plain;
}

std::vector<Series> list_series(TiffFile& file, const Path& path) {
  std::vector<Series> all = main_series(file, file.list_pages(), path);
  assign_roles(file, all);
  for (std::size_t parent = 0, count = all.size(); parent < count; ++parent) {
    for (std::size_t rank = 0; rank < all[parent].pages.front().nested.size(); ++rank) {
      all.push_back(nested_series(all[parent], rank));
      all.back().owner = parent;
    }
  }
  for (Series& series : all) {
    if (series.role == Role::mask) all[series.owner].has_mask = true;
    const Page& model = all[series.owner].pages.front();
    const auto samples_of = [](const PageShape& page) {
      return std::tuple(page.samples, page.bits, page.sample_format);
    };
    if (series.role == Role::preview && samples_of(series.pages.front().shape) == samples_of(model.shape))
      series.model = Page{model.position};
    if (series.name.empty() && series.role != Role::image)
      series.name = series.role == Role::preview ? "preview"
                    : series.role == Role::mask  ? "mask"
                                                 : "attachment";
  }
  return all;
}

}  // namespace faltung::io::tiff
