#include "io/tiff/geotiff.hpp"

#include <cmath>

#include "io/tiff/private_tags.hpp"

namespace faltung::io::tiff {
namespace {

using Doubles = std::vector<double>;

enum GeoKey { model_type = 1024, angular_units = 2054, projection = 3072, linear_units = 3076 };

/// After a heading, each key has four numbers: itself, where its value is, a count, and the value.
std::uint64_t value_of(const Tags& tags, GeoKey key, std::uint64_t otherwise) {
  const std::vector<std::uint64_t> keys = tags.integers(geo_keys);
  for (std::size_t entry = 4; entry + 4 <= keys.size(); entry += 4) {
    if (keys[entry] == key && keys[entry + 1] == 0) return keys[entry + 3];
  }
  return otherwise;
}

/// One unit of the map. The numbers are EPSG's.
AxisScale map_unit(const Tags& tags) {
  const std::uint64_t grid = value_of(tags, projection, 0);
  const bool is_metric = grid == 3857 || (grid > 32600 && grid <= 32761);
  const bool is_geographic = value_of(tags, model_type, 1) == 2;
  switch (is_geographic ? value_of(tags, angular_units, 9102)
                        : value_of(tags, linear_units, is_metric ? 9001 : 0)) {
    case 9001:
      return {1, "m"};
    case 9002:
      return {1, "ft"};
    case 9003:
      return {1200.0 / 3937, "m"};  // The US survey foot.
    case 9036:
      return {1, "km"};
    case 9101:
      return {1, "rad"};
    case 9102:
      return {1, "deg"};
    default:
      return {1};
  }
}

/// The 4 x 4 matrix that takes (column, row, plane, 1) to the map, or nothing. A tie point is a column, a row
/// and a plane, then the map coordinates of that place.
Doubles matrix_of(const Tags& tags) {
  if (Doubles matrix = tags.reals(geo_transformation); matrix.size() == 16) return matrix;
  Doubles scale = tags.reals(geo_pixel_scale);
  Doubles tie = tags.reals(geo_tie_points);
  if (scale.size() < 2) return {};
  scale.resize(3);
  tie.resize(6);
  scale[1] = -scale[1];  // Rows run south.
  Doubles matrix(16);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    matrix[5 * axis] = scale[axis];
    matrix[4 * axis + 3] = tie[3 + axis] - tie[axis] * scale[axis];
  }
  matrix.back() = 1;
  return matrix;
}

void shift(Tags& tags, double columns, double rows) {
  Doubles points = tags.reals(geo_tie_points);
  for (std::size_t point = 0; point + 6 <= points.size(); point += 6) {
    points[point] -= columns;
    points[point + 1] -= rows;
  }
  tags.set_doubles(geo_tie_points, points);
  Doubles matrix = tags.reals(geo_transformation);
  for (std::size_t row = 0; row + 4 <= matrix.size(); row += 4)
    matrix[row + 3] += matrix[row] * columns + matrix[row + 1] * rows;
  tags.set_doubles(geo_transformation, matrix);
  // A sensor's rational polynomials start with two errors, and then the row and column that they count from.
  if (Doubles terms = tags.reals(geo_polynomials); terms.size() >= 4) {
    terms[2] -= rows;
    terms[3] -= columns;
    tags.set_doubles(geo_polynomials, terms);
  }
}

}  // namespace

bool is_georeferenced(const Tags& tags) { return !matrix_of(tags).empty(); }

void read_geotiff(ImageHeader& header, const Tags& tags) {
  const PageAxes axes = page_axes_of(header.shape, header.axes);
  const Doubles matrix = matrix_of(tags);
  if (axes.rows < 0 || matrix.empty()) return;
  const AxisScale unit = map_unit(tags);
  header.scales[axes.columns] = {std::hypot(matrix[0], matrix[4]) * unit.step, unit.unit};
  header.scales[axes.rows] = {std::hypot(matrix[1], matrix[5]) * unit.step, unit.unit};
}

void move_geotiff(Tags& tags, const Movement& movement) {
  if (movement.columns != 0 || movement.rows != 0) shift(tags, movement.columns, movement.rows);
  if (movement.plane == Movement::Plane::kept) return;
  Doubles matrix = movement.plane == Movement::Plane::turned ? matrix_of(tags) : Doubles{};
  for (std::size_t row = 0; row < matrix.size(); row += 4) std::swap(matrix[row], matrix[row + 1]);
  tags.set_doubles(geo_transformation, matrix);
  tags.erase({geo_pixel_scale, geo_tie_points, geo_polynomials});
  if (matrix.empty()) tags.erase({geo_keys, geo_doubles, geo_text});
}

}  // namespace faltung::io::tiff
