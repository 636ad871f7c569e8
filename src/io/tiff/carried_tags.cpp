#include "io/tiff/carried_tags.hpp"

namespace faltung::io::tiff {
namespace {

using Shorts = std::vector<std::uint16_t>;
using Doubles = std::vector<double>;

enum GeoTag : std::uint16_t {
  pixel_scale = 33550,
  tie_points = 33922,
  transformation = 34264,
  geo_keys = 34735,
  geo_doubles = 34736,
  geo_text = 34737,
};

/// A tag that libtiff does not know, and so hands over as a count and an array of the file's own type.
template <class Values>
void read_unknown_tag(const TiffFile& file, GeoTag tag, TIFFDataType type, Tags& tags) {
  const TIFFField* field = TIFFFindField(file.handle(), tag, type);
  if (field == nullptr || TIFFFieldSetGetCountSize(field) != sizeof(std::uint32_t)) return;
  std::uint32_t count = 0;
  const typename Values::value_type* values = nullptr;
  if (TIFFGetField(file.handle(), tag, &count, &values) != 0 && count > 0)
    tags[tag] = Values(values, values + count);
}

Doubles* doubles_of(Tags& tags, GeoTag tag) {
  const auto entry = tags.find(tag);
  return entry == tags.end() ? nullptr : std::get_if<Doubles>(&entry->second);
}

}  // namespace

Tags read_carried_tags(const TiffFile& file) {
  Tags tags;
  for (const std::uint16_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION}) {
    if (float value = 0; TIFFGetField(file.handle(), tag, &value) != 0 && value > 0) tags[tag] = value;
  }
  for (const std::uint16_t tag : {TIFFTAG_RESOLUTIONUNIT, TIFFTAG_ORIENTATION, TIFFTAG_PHOTOMETRIC}) {
    if (std::uint16_t value = 0; TIFFGetField(file.handle(), tag, &value) != 0) tags[tag] = Shorts{value};
  }
  if (file.becomes_rgb()) tags[TIFFTAG_PHOTOMETRIC] = Shorts{PHOTOMETRIC_RGB};
  std::uint16_t count = 0;
  const std::uint16_t* extra = nullptr;
  if (TIFFGetField(file.handle(), TIFFTAG_EXTRASAMPLES, &count, &extra) != 0 && count > 0) {
    tags[TIFFTAG_EXTRASAMPLES] = Shorts(extra, extra + count);
  }
  for (const GeoTag tag : {pixel_scale, tie_points, transformation, geo_doubles}) {
    read_unknown_tag<Doubles>(file, tag, TIFF_DOUBLE, tags);
  }
  read_unknown_tag<Shorts>(file, geo_keys, TIFF_SHORT, tags);
  read_unknown_tag<std::string>(file, geo_text, TIFF_ASCII, tags);
  return tags;
}

void shift_origin(Tags& tags, double columns, double rows) {
  // A tie point is a column, a row and a plane, then the map coordinates of that place.
  if (Doubles* points = doubles_of(tags, tie_points)) {
    for (std::size_t point = 0; point + 6 <= points->size(); point += 6) {
      (*points)[point] -= columns;
      (*points)[point + 1] -= rows;
    }
  }
  // A 4 x 4 matrix takes (column, row, plane, 1) to the map.
  if (Doubles* matrix = doubles_of(tags, transformation)) {
    for (std::size_t row = 0; row + 4 <= matrix->size(); row += 4) {
      (*matrix)[row + 3] += (*matrix)[row] * columns + (*matrix)[row + 1] * rows;
    }
  }
}

}  // namespace faltung::io::tiff
