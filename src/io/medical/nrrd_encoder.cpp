#include <fmt/format.h>

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/grid.hpp"

namespace faltung::io {
namespace {

constexpr std::size_t most_axes = 16;

/// The values of the fields that have one for each axis, fastest first.
struct Axes {
  Shape sizes;
  std::vector<std::string> kinds;
  std::vector<std::string> directions;
  std::vector<double> spacings;

  void add(std::int64_t size, std::string kind, std::string direction = "none", double spacing = NAN) {
    sizes.push_back(size);
    kinds.push_back(std::move(kind));
    directions.push_back(std::move(direction));
    spacings.push_back(spacing);
  }
};

std::string vector_text(const WorldVector& vector, std::size_t coordinates, double time = 0) {
  const auto [x, y, z] = swap_lps(vector);
  const std::array parts{x, y, z, time};
  return fmt::format("({})", fmt::join(parts.begin(), parts.begin() + coordinates, ","));
}

/// ITK wants the world to have as many coordinates as the image has axes of space and time.
std::size_t coordinates_for(const ImageHeader& header, const Grid& grid) {
  if (grid.rank() == 3 && std::ranges::count(header.axes, 'T') == 1 && std::isnormal(grid.time_step))
    return 4;
  return grid.rank() > 0 && grid.fits_in(grid.rank()) ? grid.rank() : 3;
}

Axes axes_of(const ImageHeader& header, const Grid& grid, std::size_t coordinates) {
  Axes axes;
  if (is_complex(header.type)) axes.add(2, "complex");
  for (int axis = static_cast<int>(header.shape.size()); axis-- > 0;) {
    const std::int64_t size = header.shape[axis];
    const char name = header.axis_name(axis);
    const std::size_t spatial = std::ranges::find(grid.image_axes, axis) - grid.image_axes.begin();
    if (spatial < grid.rank()) {
      axes.add(size, "domain", vector_text(grid.step(spatial), coordinates), grid.spacing.at(spatial));
    } else if (name == 'T' && coordinates == 4) {
      axes.add(size, "time", vector_text({}, coordinates, grid.time_step), grid.time_step);
    } else {
      axes.add(size, name == 'S' && size == 3   ? "RGB-color"
                     : name == 'S' && size == 4 ? "RGBA-color"
                                                : "list");
    }
  }
  if (axes.sizes.size() > most_axes)
    reject("NRRD holds up to {} axes, not {}; write .npy", most_axes, axes.sizes.size());
  return axes;
}

std::string_view type_name(ElementType type) {
  return type == ElementType::float32 ? "float" : type == ElementType::float64 ? "double" : name_of(type);
}

}  // namespace

TextHeaded create_nrrd(const Path& path, const ImageHeader& header, const std::string& data_name) {
  const Grid grid = grid_of(header);
  const std::size_t coordinates = coordinates_for(header, grid);
  const Axes axes = axes_of(header, grid, coordinates);
  BodyContents contents{medical_type(header.type)};
  if (header.compress) contents.compression = Compression::gzip;

  std::string text =
      fmt::format("NRRD0004\ntype: {}\ndimension: {}\nsizes: {}\nkinds: {}\nendian: little\nencoding: {}\n",
                  type_name(real_part_of(contents.type)), axes.sizes.size(), fmt::join(axes.sizes, " "),
                  fmt::join(axes.kinds, " "), header.compress ? "gzip" : "raw");
  if (grid.placement == Placement::position) {
    text += coordinates < 3
                ? fmt::format("space dimension: {}\n", coordinates)
                : fmt::format("space: left-posterior-superior{}\n", coordinates == 4 ? "-time" : "");
    text += fmt::format("space directions: {}\nspace origin: {}\n", fmt::join(axes.directions, " "),
                        vector_text(grid.origin, coordinates));
  }
  if (grid.placement == Placement::spacing)
    text += fmt::format("spacings: {}\n", fmt::join(axes.spacings, " "));
  // Only a convolution sets an offset, and its result holds no labels.
  const auto* const metadata = std::any_cast<MedicalMetadata>(&header.metadata);
  if (metadata != nullptr && header.changes.offset.empty()) text += metadata->segments;
  if (!data_name.empty())
    return {create_body(path, contents), fmt::format("{}data file: {}\n", text, data_name)};
  contents.header = text + '\n';
  return {create_body(path, contents)};
}

}  // namespace faltung::io
