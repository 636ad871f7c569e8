#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/grid.hpp"
#include "io/medical/nifti_header.hpp"

namespace faltung::io {
namespace {

/// The parts b, c and d of the quaternion with a >= 0, for the rotation with these columns.
WorldVector quaternion_of(const WorldVector& x, const WorldVector& y, const WorldVector& z) {
  // Row i is 4 q[i] q. The one with the largest q[i] loses the least to rounding.
  const std::array<std::array<double, 4>, 4> rows{
      {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
       {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
       {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
       {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}}};
  std::size_t best = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (rows[row][row] > rows[best][best]) best = row;
  }
  const auto [a, b, c, d] = rows[best];
  return scaled({b, c, d}, (a < 0 ? -0.5 : 0.5) / std::sqrt(rows[best][best]));
}

/// Readers differ in which transform they prefer, so both say the same.
void set_transforms(nifti::Header& header, const Grid& grid, int frame, double unit) {
  header.sform_code = frame;
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      header.srow.at(4 * row + axis) = grid.step(axis).at(row) / unit;
    header.srow.at(4 * row + 3) = header.qoffset.at(row) = grid.origin.at(row) / unit;
  }
  if (!grid.is_orthogonal(1e-4)) return;  // A qform cannot shear.
  const auto& [x, y, z] = grid.directions;
  header.qform_code = frame;
  header.pixdim[0] = dot(cross(x, y), z) < 0 ? -1 : 1;
  header.quatern = quaternion_of(x, y, scaled(z, header.pixdim[0]));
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

}  // namespace

std::unique_ptr<Encoder> create_nifti(const Path& path, const ImageHeader& header, bool as_gzip) {
  const Grid grid = grid_of(header);
  const auto [channels, extents] = stored_order(header, grid, 1, "NIfTI");
  if (extents.size() > nifti::most_axes)
    reject("NIfTI holds up to 7 axes, not {}; write .npy", extents.size());
  const auto* const metadata = std::any_cast<MedicalMetadata>(&header.metadata);
  const MedicalMetadata::NiftiCodes codes =
      metadata != nullptr ? metadata->nifti : MedicalMetadata::NiftiCodes{};
  const ElementType type = medical_type(header.type);
  const double unit = nifti::millimetres_per_unit(codes.units);

  nifti::Header fields{
      .version = std::ranges::max(extents) > std::numeric_limits<std::int16_t>::max() ? 2 : codes.version};
  fields.dim.fill(1);
  fields.dim[0] = static_cast<double>(extents.size());
  std::ranges::copy(extents, fields.dim.begin() + 1);
  fields.pixdim = {1,
                   grid.spacing[0] / unit,
                   grid.spacing[1] / unit,
                   grid.spacing[2] / unit,
                   grid.time_step / nifti::seconds_per_unit(codes.units),
                   1,
                   1,
                   1};
  fields.datatype = datatype_for(header, channels);
  fields.bitpix = static_cast<double>(8 * channels * size_of(type));
  fields.vox_offset = static_cast<double>(nifti::header_bytes(fields.version));
  fields.intent_code = header.axes.starts_with("CT") ? codes.intent : 0;
  fields.scl_slope = 1;
  fields.xyzt_units = grid.placement == Placement::nothing ? codes.units & ~0x07 : codes.units;
  if (grid.placement == Placement::position) set_transforms(fields, grid, codes.frame, unit);
  return create_body(path, {.type = type,
                            .header = nifti::serialize(fields),
                            .compression = as_gzip ? std::optional(Compression::gzip) : std::nullopt,
                            .compresses_header = true});
}

}  // namespace faltung::io
