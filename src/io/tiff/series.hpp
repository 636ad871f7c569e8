#pragma once

/// TIFF itself knows only pages. ImageJ, OME and tifffile each say in a description which pages make an
/// image, and which axes they run along. Pages that no description claims are grouped by size and type.

#include <span>

#include "io/tiff/metadata.hpp"
#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

using Dialect = TiffMetadata::Dialect;

enum class Role {
  image,
  preview,    ///< A thumbnail or a level of a pyramid, which is true while its image is unchanged.
  mask,       ///< It hides pixels of its image.
  attachment  ///< A picture of something else, such as a slide's label.
};

/// An image made of pages. Its last axes are a page's, apart from axes of length 1.
struct Series {
  Shape shape;
  std::string axes;
  std::vector<Page> pages;  ///< In C order.
  /// Whether there is one directory only, and the pixels of all other pages follow those of the first.
  bool single_directory = false;
  TiffMetadata metadata = {};  ///< As far as the description gives it.
  std::string name = {};
  Role role = Role::image;
  std::size_t owner = 0;   ///< The series that it belongs to, unless it is an image.
  bool is_nested = false;  ///< Its pages are SubIFDs.
  bool has_mask = false;
  /// For a preview with samples like its image's, that one's first page, which says what they mean.
  std::optional<Page> model = {};
  std::string note = {};
  std::string refusal = {};  ///< Why it cannot be read.
};

/// The images in the file's order, and then all that belongs to them.
[[nodiscard]] std::vector<Series> list_series(TiffFile& file, const Path& path);

/// The given axes without those of length 1, and then the page's own.
[[nodiscard]] Series series_of(const Shape& extents, std::string_view names, std::vector<Page> pages);

/// An acquisition that was stopped has `held` planes of the `claimed`, and so fewer steps along its slowest
/// axis. Returns false, and leaves the extents, if it stopped within a step.
[[nodiscard]] bool shorten(Shape& extents, std::int64_t claimed, std::int64_t held);
[[nodiscard]] std::string note_on_stop(std::int64_t claimed, std::int64_t held);

[[nodiscard]] Role role_of_nested(const Page& nested, const Page& parent);

/// The convention that a description follows.
[[nodiscard]] Dialect dialect_of(const std::string& description);

/// The series that starts with the first of `alike`, which are all pages of its kind from there on. Each is
/// empty where the description does not fit the pages. `room` planes could follow a single directory.
[[nodiscard]] std::optional<Series> read_imagej(const std::string& description, std::span<const Page> alike,
                                                std::int64_t room);
[[nodiscard]] std::optional<Series> read_shaped(const std::string& description, std::span<const Page> alike);

/// The images that have planes in the file of this name.
[[nodiscard]] std::vector<Series> read_ome(const std::string& description, const std::vector<Page>& pages,
                                           const std::string& file_name);

}  // namespace faltung::io::tiff
