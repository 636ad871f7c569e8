/// NIfTI-1 and -2, as one file or as .hdr and .img, and their ancestor Analyze 7.5.

#include <algorithm>

#include "convert/host_copy.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/box.hpp"
#include "io/medical/body.hpp"
#include "io/medical/grid.hpp"
#include "io/medical/nifti_header.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

constexpr int displacement_intent = 1006;
constexpr int vector_intent = 1007;

class ScaledDecoder final : public Decoder {
 public:
  ScaledDecoder(std::unique_ptr<Decoder> stored, Scaling scaling)
      : stored_(std::move(stored)), scaling_(scaling), header_(stored_->header()) {
    if (!is_integer(header_.type)) return;
    std::any_cast<MedicalMetadata&>(header_.metadata).value_step = std::abs(scaling.scale);
    header_.type = scaling.real_type(header_.type, ElementType::float32);
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    for_each_piece(destination.shape(), header_.type, [&](Shape first, const Shape& extents) {
      const View piece = box_of(destination, first, extents);
      std::ranges::transform(first, start, first.begin(), std::plus{});
      const Array stored(stored_->header().type, extents);
      stored_->read(first, stored);
      if (!is_complex(stored.type())) return convert_on_host(stored, piece, scaling_);
      // The standard adds the intercept to both parts.
      const View parts(stored.data(), real_part_of(stored.type()), {2 * stored.size()});
      const Array scaled(stored.type(), extents);
      convert_on_host(parts, View(scaled.data(), parts.type(), parts.shape()), scaling_);
      convert_on_host(scaled, piece);
    });
  }

 private:
  std::unique_ptr<Decoder> stored_;
  Scaling scaling_;
  ImageHeader header_;
};

bool is_gzip(const InputFile& file) { return file.size() >= 2 && file.read_text(0, 2) == gzip_signature; }

nifti::Header read_header(const InputFile& file) {
  std::string bytes(nifti::header_bytes(2), '\0');
  if (!is_gzip(file)) return nifti::parse(file.read_text(0, std::min(file.size(), std::ssize(bytes))));
  bytes.resize(Decompressor(file, 0, Compression::gzip).read(bytes.data(), std::ssize(bytes)));
  return nifti::parse(bytes);
}

/// The qform's quaternion gives a rotation, and the sign of `pixdim[0]` mirrors the third axis.
std::array<WorldVector, 3> rotation_of(const nifti::Header& header) {
  const double rest = 1 - dot(header.quatern, header.quatern);
  const bool is_half_turn = rest < 1e-7;
  const double a = is_half_turn ? 0 : std::sqrt(rest);
  const auto [b, c, d] = is_half_turn ? axis_of_step(header.quatern).direction : header.quatern;
  return {{{a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)},
           {2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)},
           scaled({2 * (b * d + a * c), 2 * (c * d - a * b), a * a + d * d - b * b - c * c},
                  header.pixdim[0] < 0 ? -1 : 1)}};
}

/// In the file's unit.
MedicalMetadata::Axis spatial_axis(const nifti::Header& header, std::size_t axis) {
  const double pixdim = std::abs(header.pixdim.at(axis + 1));
  if (header.sform_code <= 0)
    return {pixdim,
            header.qform_code > 0 && std::isnormal(pixdim) ? rotation_of(header).at(axis) : WorldVector{}};
  const WorldVector step{header.srow.at(axis), header.srow.at(axis + 4), header.srow.at(axis + 8)};
  // An oblique step's length has the rounding errors of its parts, and pixdim has not.
  if (std::abs(length_of(step) - pixdim) < 1e-6 * pixdim)
    return {pixdim, {step[0] / pixdim, step[1] / pixdim, step[2] / pixdim}};
  return axis_of_step(step);
}

/// With the axes fastest first.
MedicalMetadata metadata_of(const nifti::Header& header, std::size_t rank) {
  const int units = static_cast<int>(header.xyzt_units);
  const int frame = static_cast<int>(header.sform_code > 0 ? header.sform_code : header.qform_code);
  const int intent = static_cast<int>(header.intent_code);
  const double unit = nifti::millimetres_per_unit(units);
  MedicalMetadata metadata{.nifti = {std::max(header.version, 1), frame, units,
                                     intent == displacement_intent || intent == vector_intent ? intent : 0}};
  metadata.axes.resize(nifti::most_axes);
  bool has_spacing = (units & 0x07) != 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    metadata.axes[axis] = spatial_axis(header, axis);
    metadata.axes[axis].spacing *= unit;
    has_spacing |= axis < rank && metadata.axes[axis].spacing != 1;
  }
  metadata.axes[3].spacing = header.pixdim[4] * nifti::seconds_per_unit(units);
  metadata.across = metadata.axes[2];
  metadata.axes.resize(rank);
  metadata.placement = frame > 0     ? Placement::position
                       : has_spacing ? Placement::spacing
                                     : Placement::nothing;
  if (frame > 0)
    metadata.origin = scaled(
        header.sform_code > 0 ? WorldVector{header.srow[3], header.srow[7], header.srow[11]} : header.qoffset,
        unit);
  return metadata;
}

ImageHeader image_of(const nifti::Header& header) {
  if (header.dim[0] < 1 || header.dim[0] > nifti::most_axes)
    reject("the NIfTI header is damaged: it claims {} axes", header.dim[0]);
  const auto rank = static_cast<std::size_t>(header.dim[0]);
  const int datatype = static_cast<int>(header.datatype);
  ImageHeader image{
      {}, nifti::type_of_datatype(datatype), std::string("CCCTZYX").substr(nifti::most_axes - rank)};
  for (std::size_t axis = rank; axis > 0; --axis) {
    const double extent = header.dim.at(axis);
    if (extent < 1 || extent > 0x1p53) reject("the NIfTI header is damaged: dim[{}] is {}", axis, extent);
    image.shape.push_back(static_cast<std::int64_t>(extent));
  }
  MedicalMetadata metadata = metadata_of(header, rank);
  std::ranges::reverse(metadata.axes);
  if (datatype == nifti::rgb_code || datatype == nifti::rgba_code) {
    image.shape.push_back(datatype == nifti::rgb_code ? 3 : 4);
    image.axes += 'S';
    metadata.axes.emplace_back();
  }
  image.metadata = std::move(metadata);
  return image;
}

/// x.hdr goes with x.img, and X.HDR.GZ with X.IMG.GZ.
Path voxel_file_of(const Path& path) {
  std::string name = path.filename().string();
  const std::size_t extension = lower_case(name).rfind(".hdr");
  if (extension == std::string::npos)
    reject("the NIfTI header is damaged, or belongs to a pair of .hdr and .img files");
  return path.parent_path() / name.replace(extension, 4, name[extension + 1] == 'H' ? ".IMG" : ".img");
}

}  // namespace

std::unique_ptr<Decoder> open_nifti(const Path& path) {
  const InputFile file(path);
  const nifti::Header header = read_header(file);
  if (!(header.vox_offset >= 0 && header.vox_offset < 0x1p62))
    reject("the NIfTI header is damaged: the voxels start at byte {}", header.vox_offset);
  const std::int64_t least_offset = header.is_single_file ? nifti::header_bytes(header.version) : 0;
  const Body body{.file = header.is_single_file ? path : voxel_file_of(path),
                  .skip = std::max(static_cast<std::int64_t>(header.vox_offset), least_offset),
                  .compression = is_gzip(file) ? std::optional(Compression::gzip) : std::nullopt,
                  .big_endian = header.big_endian,
                  .may_be_longer = true,
                  .is_detached = !header.is_single_file};
  std::unique_ptr<Decoder> stored = open_body(body, image_of(header));
  const Scaling scaling{header.scl_slope, std::isfinite(header.scl_inter) ? header.scl_inter : 0};
  if (scaling.scale == 0 || !std::isfinite(scaling.scale) || scaling.is_identity() ||
      stored->header().axes.ends_with('S'))
    return stored;
  return std::make_unique<ScaledDecoder>(std::move(stored), scaling);
}

}  // namespace faltung::io
