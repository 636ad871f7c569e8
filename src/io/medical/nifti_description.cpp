#include "io/medical/nifti_description.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "io/medical/nifti_forms.hpp"
#include "io/units.hpp"

namespace faltung::io::nifti {
namespace {

constexpr int aligned_frame = 2;

/// SPM keeps an origin in Analyze's header, and takes x to grow towards the patient's left.
void adopt_originator(Header& header) {
  if (header.version > 0 || header.orient != 0 || header.originator == WorldVector{}) return;
  Form form{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double voxel = header.originator.at(axis);
    const double extent = std::max(header.dim.at(axis + 1), 1.0);
    if (voxel <= -extent || voxel >= 2 * extent) return;  // The field holds text, as Analyze meant it to.
    form.steps.at(axis).at(axis) = std::abs(header.pixdim.at(axis + 1)) * (axis == 0 ? -1 : 1);
    form.origin = moved(form.origin, form.steps.at(axis), 1 - voxel);
  }
  set_sform(header, form);
  header.sform_code = aligned_frame;
}

/// The step's length in the header's unit, and its direction.
std::pair<double, WorldVector> spatial_axis(const Header& header, std::size_t axis) {
  const double pixdim = std::abs(header.pixdim.at(axis + 1));
  if (header.sform_code <= 0)
    return {pixdim, std::isnormal(pixdim) ? rotation_of(header).at(axis) : WorldVector{}};
  const WorldVector step = sform_of(header).steps.at(axis);
  // An oblique step's length has the rounding errors of its parts, and pixdim has not.
  if (std::abs(length_of(step) - pixdim) < 1e-6 * pixdim)
    return {pixdim, {step[0] / pixdim, step[1] / pixdim, step[2] / pixdim}};
  return {length_of(step), direction_of(step)};
}

/// Steps of 1 without a unit or a form are what writers put where they know nothing.
void place(ImageHeader& image, const Header& header) {
  const std::string unit = space_unit(header);
  const double millimetres = unit_factor(unit, "mm").value_or(1);
  const bool has_form = header.sform_code > 0 || header.qform_code > 0;
  const std::vector<int> spatial = image.spatial_axes();
  const bool has_steps = has_form || (static_cast<int>(header.xyzt_units) & space_units) != 0 ||
                         std::any_of(&header.pixdim[1], &header.pixdim[1] + spatial.size(),
                                     [](double step) { return std::abs(step) != 1; });
  if (!has_steps) return;
  Pose pose{scaled(header.sform_code > 0 ? sform_of(header).origin : header.qoffset, millimetres),
            std::vector<WorldVector>(image.shape.size())};
  for (const int axis : spatial) {
    const auto [step, direction] = spatial_axis(header, image.axes[axis] - 'X');
    image.scales[axis] = scale_of_step(step, unit);
    pose.directions[axis] = direction;
  }
  if (const auto [step, direction] = spatial_axis(header, 2); spatial.size() == 2)
    pose.across = scaled(direction, step * millimetres);
  if (has_form) set_pose(image, std::move(pose));
}

AxisScale later_scale(const Header& header, std::size_t dimension) {
  const std::string unit = dimension == 4 ? time_unit(header) : "";
  const double step = header.pixdim.at(dimension);
  AxisScale scale = step == 1 && unit.empty() ? AxisScale{} : scale_of_step(step, unit);
  if (dimension == 4 && scale.step > 0 && std::isfinite(header.toffset)) scale.start = header.toffset;
  return scale;
}

void check_extents(const Header& header) {
  if (header.dim[0] < 1 || header.dim[0] > most_axes)
    reject("the NIfTI header is damaged: it claims {} axes", header.dim[0]);
  for (auto axis = static_cast<std::size_t>(header.dim[0]); axis > 0; --axis) {
    const double extent = header.dim.at(axis);
    if (extent < 1 || extent > 0x1p53) reject("the NIfTI header is damaged: dim[{}] is {}", axis, extent);
  }
}

void add_axis(ImageHeader& image, char name, double extent, AxisScale scale = {}) {
  image.shape.push_back(static_cast<std::int64_t>(extent));
  image.axes += name;
  image.scales.push_back(std::move(scale));
}

}  // namespace

ImageHeader describe(Header header) {
  check_extents(header);
  adopt_originator(header);
  const int datatype = static_cast<int>(header.datatype);
  const bool is_colour = datatype == rgb_code || datatype == rgba_code;
  ImageHeader image{{}, type_of_datatype(datatype)};
  auto rank = static_cast<std::size_t>(header.dim[0]);
  image.is_vector = (header.intent_code == displacement_intent || header.intent_code == vector_intent) &&
                    rank == 5 && header.dim[5] > 1 && !is_colour;
  // The components are always the fifth axis, so a field without time or depth has them of length 1.
  if (image.is_vector) rank = header.dim[4] > 1 ? 4 : header.dim[3] > 1 ? 3 : 2;
  for (std::size_t dimension = rank; dimension > 0; --dimension) {
    add_axis(image, " XYZTCCC"[dimension], header.dim.at(dimension),
             dimension > 3 ? later_scale(header, dimension) : AxisScale{});
  }
  if (image.is_vector || is_colour)
    add_axis(image, 'S', image.is_vector ? header.dim[5] : datatype == rgb_code ? 3 : 4);
  if (datatype == rgba_code) image.alpha = Alpha::straight;
  if (image.is_vector && header.intent_code == displacement_intent && header.dim[5] <= 3) {
    image.vector_frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    image.vector_frame.resize(image.shape.back());
  }
  place(image, header);
  if (header.scl_slope != 0 && std::isfinite(header.scl_slope) && !is_colour)
    image.map = {header.scl_slope, std::isfinite(header.scl_inter) ? header.scl_inter : 0};
  image.metadata = std::move(header);
  return image;
}

}  // namespace faltung::io::nifti
