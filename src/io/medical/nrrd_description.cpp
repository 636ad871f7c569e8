#include "io/medical/nrrd_description.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io::nrrd {
namespace {

constexpr std::string_view vector_kinds =
    "vector 2-vector 3-vector 4-vector covariant-vector normal point 3-gradient 3-normal";

/// From the header's space to RAS. One without anatomy counts as LPS, as it does to ITK.
WorldVector signs_of(const Header& header) {
  const std::string name = replaced(Fields::key_of(header.space), "-", "");
  const auto is = [&](std::string_view letters, std::string_view words) {
    return name.starts_with(letters) || name.starts_with(words);
  };
  if (is("ras", "rightanteriorsuperior")) return {1, 1, 1};
  if (is("las", "leftanteriorsuperior")) return {-1, 1, 1};
  if (!name.empty() && !is("lps", "leftposteriorsuperior") && !is("scannerxyz", "3d"))
    reject("the space '{}' is not known; expected one such as left-posterior-superior",
           excerpt(header.space));
  return {-1, -1, 1};
}

WorldVector world_vector(Vector parts, const WorldVector& factors) {
  parts.resize(3);
  return {parts[0] * factors[0], parts[1] * factors[1], parts[2] * factors[2]};
}

std::string unit_of(const std::string& given, const std::string& otherwise) {
  return given.empty() ? otherwise : given == unknown_unit ? "" : canonical_unit(given);
}

bool is_time(const Vector& direction) {
  return direction.size() > 3 && direction[3] != 0 && world_vector(direction, {1, 1, 1}) == WorldVector{};
}

bool has_directions(const Header& header) {
  return std::ranges::any_of(header.axes, [](const Axis& axis) { return !axis.direction.empty(); });
}

/// Q for any axis that is spatial.
char name_of_axis(const Axis& axis, bool needs_direction) {
  if (!axis.direction.empty()) return is_time(axis.direction) ? 'T' : 'Q';
  if (is_among(axis.kind, "time") || unit_factor(axis.unit, "s")) return 'T';
  if (axis.kind.empty() || is_among(axis.kind, "domain space ??? none")) return needs_direction ? 'C' : 'Q';
  return Fields::key_of(axis.kind).ends_with("color") || is_among(axis.kind, vector_kinds) ? 'S' : 'C';
}

/// Fastest first.
std::string names_of(const Header& header) {
  std::string names;
  std::size_t spatial = 0;
  for (const Axis& axis : header.axes) {
    const char name = name_of_axis(axis, has_directions(header));
    const bool is_second_set = name == 'S' && names.find('S') != std::string::npos;
    names += name == 'Q' ? "XYZT"[std::min<std::size_t>(spatial++, 3)] : is_second_set ? 'C' : name;
  }
  return names;
}

/// Axes that have an origin in space but no directions point ITK's default ways.
void supply_directions(Header& header) {
  if (header.space_origin.empty() || has_directions(header)) return;
  const std::string names = names_of(header);
  for (std::size_t part = 0; part < std::min<std::size_t>(header.space_dimension, 3); ++part) {
    const std::size_t found = names.find("XYZ"[part]);
    if (found == std::string::npos) return;
    Axis& axis = header.axes[found];
    Vector direction(header.space_dimension);
    direction[part] = (std::isnormal(axis.step()) ? axis.step() : 1) * default_direction(part).at(part) *
                      signs_of(header).at(part);
    axis = {.size = axis.size, .kind = axis.kind, .direction = direction, .label = axis.label};
  }
}

AxisScale own_scale(const Axis& axis, char name) {
  AxisScale scale = scale_of_step(axis.step(), unit_of(axis.unit, name >= 'X'   ? "mm"
                                                                  : name == 'T' ? "s"
                                                                                : ""));
  if (scale.step > 0 && axis.step() > 0 && std::isfinite(axis.start())) scale.start = axis.start();
  return scale;
}

/// `axes` are the image's. A space whose units are no lengths gives steps and no position.
void place_by_directions(ImageHeader& image, const Header& header, const std::vector<Axis>& axes) {
  const std::string unit = unit_of(header.space_units[0], "mm");
  WorldVector factors = signs_of(header);
  for (std::size_t part = 0; part < std::min<std::size_t>(header.space_dimension, 3); ++part)
    factors.at(part) *= unit_factor(unit_of(header.space_units[part], "mm"), unit).value_or(1);
  const std::optional<double> millimetres = unit_factor(unit, "mm");
  Pose pose{scaled(world_vector(header.space_origin, factors), millimetres.value_or(1)),
            std::vector<WorldVector>(axes.size())};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const Vector& direction = axes[axis].direction;
    if (is_time(direction)) {
      image.scales[axis] = scale_of_step(direction[3], unit_of(header.space_units[3], "s"));
      if (!header.space_origin.empty() && std::isnormal(header.space_origin[3]))
        image.scales[axis].start = header.space_origin[3];
    } else if (image.axes[axis] >= 'X') {
      image.scales[axis] = scale_of_step(length_of(world_vector(direction, factors)), unit);
      pose.directions[axis] = direction_of(world_vector(direction, factors));
    }
  }
  if (millimetres) set_pose(image, std::move(pose));
}

/// Ends or a negative spacing place the axes along ITK's default directions.
void place_by_ends(ImageHeader& image, const std::vector<Axis>& axes) {
  Pose pose{.directions = std::vector<WorldVector>(axes.size())};
  bool is_placed = false;
  for (const int axis : image.spatial_axes()) {
    const std::optional<double> millimetres = unit_factor(image.scales[axis].unit, "mm");
    if (!millimetres) return;
    const WorldVector direction = default_direction(image.axes[axis] - 'X');
    const double start = axes[axis].start();
    pose.directions[axis] = scaled(direction, axes[axis].step() < 0 ? -1 : 1);
    if (std::isfinite(start)) pose.origin = moved(pose.origin, direction, start * *millimetres);
    is_placed |= std::isfinite(start) || axes[axis].step() < 0;
  }
  if (is_placed) set_pose(image, std::move(pose));
}

void describe_samples(ImageHeader& image, const Header& header, const Axis& samples) {
  image.is_vector = is_among(samples.kind, vector_kinds);
  if (is_among(samples.kind, "rgba-color") && samples.size == 4) image.alpha = Alpha::straight;
  const std::vector<Vector>& frame = header.measurement_frame;
  if (!image.is_vector || samples.size > 3 || samples.size != std::min<std::int64_t>(std::ssize(frame), 3))
    return;
  for (std::int64_t component = 0; component < samples.size; ++component)
    image.vector_frame.push_back(world_vector(frame[component], signs_of(header)));
  const auto is_usable = [](const WorldVector& direction) { return std::isnormal(length_of(direction)); };
  if (!std::ranges::all_of(image.vector_frame, is_usable)) image.vector_frame.clear();
}

}  // namespace

ImageHeader describe(Header header, ElementType type) {
  const Axis& first = header.axes.front();
  if (is_among(first.kind, "complex") && header.axes.size() > 1 && first.size == 2 && is_real_float(type)) {
    type = complex_of(type);
    header.axes.erase(header.axes.begin());
  }
  (void)signs_of(header);  // Also a space that places nothing must be one that a copy can name.
  supply_directions(header);
  ImageHeader image{.shape = {}, .type = type, .axes = names_of(header), .value_unit = header.sample_units};
  std::ranges::reverse(image.axes);
  const std::vector<Axis> axes(header.axes.rbegin(), header.axes.rend());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    image.shape.push_back(axes[axis].size);
    image.scales.push_back(own_scale(axes[axis], image.axes[axis]));
    if (image.axes[axis] == 'S') describe_samples(image, header, axes[axis]);
  }
  has_directions(header) ? place_by_directions(image, header, axes) : place_by_ends(image, axes);
  image.metadata = std::move(header);
  return image;
}

}  // namespace faltung::io::nrrd
