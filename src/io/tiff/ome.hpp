#pragma once

/// OME-XML. Each Image has a Pixels element that gives the sizes and their order. In that, TiffData elements
/// say which page holds which plane, and Plane elements where and when it was taken.

#include <array>
#include <set>

#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {

/// The namespace of the annotation that holds what else ImageJ's description said.
inline constexpr const char* imagej_annotation = "ImageJ";

/// The attributes that calibrate an axis.
struct OmeAxis {
  char name;
  const char* step;      ///< Of Pixels. The unit of each has "Unit" appended.
  const char* position;  ///< Of Plane.
  const char* unit;      ///< The default.
};

inline constexpr std::array<OmeAxis, 4> ome_axes{{{'X', "PhysicalSizeX", "PositionX", "um"},
                                                  {'Y', "PhysicalSizeY", "PositionY", "um"},
                                                  {'Z', "PhysicalSizeZ", "PositionZ", "um"},
                                                  {'T', "TimeIncrement", "DeltaT", "s"}}};

/// The unit that goes with the attribute `key`, as `AxisScale` spells it.
[[nodiscard]] std::string unit_of(const Element& element, const std::string& key, const OmeAxis& axis);

void read_ome_calibration(ImageHeader& header, const Element& image);

/// The header with the names that OME has for its axes, if it allows their order and the type.
[[nodiscard]] std::optional<ImageHeader> as_ome(ImageHeader header);

/// Brings an Image, which may be empty, in line with a header that `as_ome` gave. Its planes are the pages
/// from `first_page` on.
void write_ome_image(Element& image, const ImageHeader& header, std::int64_t first_page);

/// The document of an output: the source's if it has one, with the images that are written corrected.
class OmeDocument {
 public:
  explicit OmeDocument(const Element* source);

  /// `written` has the tags of the image's first page, and `as_ome` gave the header.
  void add(const ImageHeader& header, const TiffMetadata& written, std::int64_t first_page);
  void remove(std::size_t image) { removed_.insert(image); }
  /// Without `keeps_others`, all images that were not added are removed.
  [[nodiscard]] std::string finish(bool keeps_others);

 private:
  [[nodiscard]] Element new_image(const ImageHeader& header, std::int64_t first_page);
  void annotate(Element& image, const std::string& space, const TiffMetadata::Properties& pairs);
  void release(Element& image, const Movement& movement);

  Element root_;
  std::set<std::size_t> added_;  ///< Places among the root's children, like the next.
  std::set<std::size_t> removed_;
  std::vector<Element> new_images_;
  std::vector<Element> new_annotations_;
  std::map<std::string, std::string> namespaces_;  ///< Of the source's annotations, by their IDs.
  std::set<std::string> released_;                 ///< The IDs of what an image no longer refers to.
};

}  // namespace faltung::io::tiff
