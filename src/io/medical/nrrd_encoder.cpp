#include <fmt/format.h>

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/nrrd_description.hpp"
#include "io/medical/vectors.hpp"
#include "io/units.hpp"

namespace faltung::io {
namespace {

nrrd::Vector space_vector(const WorldVector& vector, std::size_t dimension, double time = 0) {
  const auto [x, y, z] = swap_lps(vector);
  nrrd::Vector parts{x, y, z, time};
  parts.resize(dimension);
  return parts;
}

/// ITK takes lengths for millimetres whatever their unit, and times pass for seconds.
AxisScale in_usual_unit(const AxisScale& scale) {
  return in_unit(scale, "mm").value_or(in_unit(scale, "s").value_or(scale));
}

/// The axis that ITK is to take for the fourth coordinate of the world, if any.
std::optional<int> time_axis(const ImageHeader& image, const Grid& grid) {
  if (grid.rank() != 3 || std::ranges::count(image.axes, 'T') != 1) return {};
  const auto axis = static_cast<int>(image.axes.find('T'));
  const std::string unit = in_usual_unit(image.scale_of(axis)).unit;
  return unit.empty() || unit == "s" ? std::optional(axis) : std::nullopt;
}

std::string kind_of(const ImageHeader& image, int axis) {
  if (image.axis_name(axis) != 'S') return "list";
  if (image.is_vector) return "vector";
  return image.shape[axis] == 3 ? "RGB-color" : image.shape[axis] == 4 ? "RGBA-color" : "list";
}

/// For an axis that has no direction in space.
void set_scale(nrrd::Axis& axis, const AxisScale& scale) {
  if (!std::isnormal(scale.step)) return;
  axis.spacing = scale.step;
  axis.unit = scale.unit.empty() && axis.kind == "domain" ? nrrd::unknown_unit : scale.unit;
  if (!scale.start) return;
  axis.min = *scale.start;
  axis.centering = "node";
}

nrrd::Header header_for(const ImageHeader& image, const Grid& grid) {
  nrrd::Header header;
  const std::optional<int> time = time_axis(image, grid);
  // ITK wants the world to have as many coordinates as the image has axes of space and time.
  if (grid.placement == Placement::position)
    header.space_dimension = time ? 4 : grid.rank() > 0 && grid.fits_in(grid.rank()) ? grid.rank() : 3;
  const std::size_t dimension = header.space_dimension;
  if (dimension >= 3)
    header.space = dimension == 4 ? "left-posterior-superior-time" : "left-posterior-superior";
  header.space_origin =
      space_vector(grid.origin, dimension, time ? in_usual_unit(image.scale_of(*time)).start.value_or(0) : 0);
  for (int index = static_cast<int>(image.shape.size()); index-- > 0;) {
    const std::size_t place = std::ranges::find(grid.image_axes, index) - grid.image_axes.begin();
    const bool is_spatial = place < grid.rank();
    const AxisScale scale = in_usual_unit(image.scale_of(index));
    nrrd::Axis axis{image.shape[index], is_spatial      ? "domain"
                                        : index == time ? "time"
                                                        : kind_of(image, index)};
    if (dimension > 0 && is_spatial) {
      axis.direction = space_vector(grid.step(place), dimension);
    } else if (dimension > 0 && index == time) {
      axis.direction = space_vector({}, dimension, scale.step > 0 ? scale.step : 1);
    } else if (!is_spatial || !image.is_print_size) {
      set_scale(axis, scale);
    }
    header.axes.push_back(std::move(axis));
  }
  return header;
}

std::string_view type_name(ElementType type) {
  return type == ElementType::float32 ? "float" : type == ElementType::float64 ? "double" : name_of(type);
}

}  // namespace

TextHeaded create_nrrd(const Path& path, const ImageHeader& header, const std::string& data_name) {
  const Grid grid = grid_of(header);
  const auto* const input = std::any_cast<nrrd::Header>(&header.metadata);
  const bool passes_on = input != nullptr && input->axes.size() == header.shape.size();
  nrrd::Header fields = passes_on ? nrrd::passed_on(*input, header, grid) : header_for(header, grid);
  fields.sample_units = header.value_unit;
  if (is_complex(header.type)) fields.axes.insert(fields.axes.begin(), {2, "complex"});
  if (fields.axes.size() > nrrd::most_axes)
    reject("NRRD holds up to {} axes, not {}; write .npy", nrrd::most_axes, fields.axes.size());

  BodyContents contents{medical_type(header.type)};
  if (header.compress) contents.compression = Compression::gzip;
  const std::string text = nrrd::serialize(
      fields, fmt::format("type: {}\nendian: little\nencoding: {}\n", type_name(real_part_of(contents.type)),
                          header.compress ? "gzip" : "raw"));
  if (data_name.empty()) contents.header = text + '\n';
  return {arranging_vectors(create_body(path, contents), header, ComponentPlace::unchanged,
                            passes_on ? std::vector<WorldVector>{} : header.vector_frame),
          data_name.empty() ? "" : fmt::format("{}data file: {}\n", text, data_file_field(data_name))};
}

}  // namespace faltung::io
