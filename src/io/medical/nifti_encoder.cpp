#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/nifti_description.hpp"
#include "io/medical/nifti_forms.hpp"
#include "io/medical/vectors.hpp"

namespace faltung::io {
namespace {

constexpr int scanner_frame = 1;
constexpr int millimetres = 2;
constexpr int seconds = 8;

/// Readers differ in which form they prefer, so both say the same.
void set_forms(nifti::Header& fields, const Grid& grid) {
  fields.sform_code = scanner_frame;
  nifti::set_sform(fields, {{grid.step(0), grid.step(1), grid.step(2)}, grid.origin});
  fields.qoffset = grid.origin;
  if (!grid.is_orthogonal(1e-4)) return;  // A qform cannot shear.
  fields.qform_code = scanner_frame;
  nifti::set_rotation(fields, grid.directions);
}

void set_steps(nifti::Header& fields, const Grid& grid, const std::vector<AxisScale>& later) {
  fields.pixdim.fill(1);
  std::ranges::copy(grid.spacing, fields.pixdim.begin() + 1);
  for (std::size_t axis = 0; axis < later.size(); ++axis) {
    if (later[axis].step > 0) fields.pixdim.at(4 + axis) = later[axis].step;
  }
  const AxisScale time = later.empty() ? AxisScale{} : later.front();
  fields.toffset = time.start.value_or(0);
  fields.xyzt_units = (grid.has_lengths ? millimetres : 0) | (time.unit.empty() ? 0 : seconds);
}

int datatype_for(const ImageHeader& image, std::int64_t channels) {
  if (channels == 1) return nifti::datatype_of(medical_type(image.type));
  if (image.type == ElementType::uint8 && image.axes.ends_with('S') && (channels == 3 || channels == 4))
    return channels == 3 ? nifti::rgb_code : nifti::rgba_code;
  reject(
      "NIfTI holds no {} channels of {} as the last axis; transpose them to the front, or write .nrrd or "
      ".mha",
      channels, name_of(image.type));
}

nifti::Header fields_for(const ImageHeader& image, const Grid& grid) {
  auto [channels, extents, later] = stored_order(image, grid, 1, "NIfTI");
  nifti::Header fields{.scl_slope = image.map.scale, .scl_inter = image.map.offset};
  if (vector_axis(image)) {
    if (later.size() > 1)
      reject("NIfTI holds vectors over space and time, not in {}; write .nrrd or .mha", image.axes);
    extents.resize(4, 1);
    extents.push_back(std::exchange(channels, 1));
    fields.intent_code = nifti::vector_intent;
  }
  if (extents.size() > nifti::most_axes)
    reject("NIfTI holds up to 7 axes, not {}; write .npy", extents.size());
  fields.dim.fill(1);
  fields.dim[0] = static_cast<double>(extents.size());
  std::ranges::copy(extents, fields.dim.begin() + 1);
  fields.datatype = datatype_for(image, channels);
  fields.bitpix = static_cast<double>(8 * channels * size_of(medical_type(image.type)));
  set_steps(fields, grid, later);
  if (grid.placement == Placement::position) set_forms(fields, grid);
  return fields;
}

}  // namespace

std::unique_ptr<Encoder> create_nifti(const Path& path, const ImageHeader& header, bool as_gzip) {
  const Grid grid = grid_of(header);
  nifti::Header fields = fields_for(header, grid);
  const auto* const input = std::any_cast<nifti::Header>(&header.metadata);
  if (input != nullptr) fields = nifti::passed_on(*input, fields, header, grid);
  const BodyContents contents{.type = medical_type(header.type),
                              .header = nifti::serialize(std::move(fields)),
                              .compression = as_gzip ? std::optional(Compression::gzip) : std::nullopt,
                              .compresses_header = true};
  return arranging_vectors(create_body(path, contents), header, ComponentPlace::first,
                           input != nullptr ? std::vector<WorldVector>{} : header.vector_frame);
}

}  // namespace faltung::io
