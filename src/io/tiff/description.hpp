#pragma once

/// TIFF itself knows only pages. ImageJ, OME and tifffile each say in the first page's description which axes
/// the pages run along.

#include "io/tiff/metadata.hpp"
#include "io/tiff/tiff_file.hpp"

namespace faltung::io::tiff {

/// An image made of pages. Its last axes are a page's, apart from axes of length 1.
struct Stack {
  Shape shape;
  std::string axes;
  std::vector<Page> pages;  ///< In C order.
  /// Whether there is one directory only, and the pixels of all other pages follow those of the first.
  bool single_directory = false;
  TiffMetadata metadata = {};
};

/// Each is empty where the description is not of its dialect, or does not fit the pages.
[[nodiscard]] std::optional<Stack> read_imagej(const std::string& description,
                                               const std::vector<Page>& pages);
[[nodiscard]] std::optional<Stack> read_ome(const std::string& description, const std::vector<Page>& pages);
[[nodiscard]] std::optional<Stack> read_shaped(const std::string& description,
                                               const std::vector<Page>& pages);

/// The first page that is no preview, and all pages like it.
[[nodiscard]] std::vector<Page> main_pages(const std::vector<Page>& pages);

/// The given axes without those of length 1, and then the page's own.
[[nodiscard]] Stack stack_of(const Shape& extents, std::string_view names, std::vector<Page> pages);

/// The first two are empty where the dialect cannot describe the image.
[[nodiscard]] std::optional<std::string> describe_imagej(const ImageHeader& header,
                                                         const TiffMetadata& metadata);
[[nodiscard]] std::optional<std::string> describe_ome(const ImageHeader& header,
                                                      const TiffMetadata& metadata);
[[nodiscard]] std::string describe_shaped(const ImageHeader& header, const TiffMetadata& metadata);

/// The extent of the axis with this name, or 1.
[[nodiscard]] inline std::int64_t extent_of(const ImageHeader& header, char name) {
  const std::size_t axis = header.axes.find(name);
  return axis == std::string::npos ? 1 : header.shape[axis];
}

}  // namespace faltung::io::tiff
