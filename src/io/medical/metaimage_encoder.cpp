#include <fmt/format.h>

#include <utility>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/changes.hpp"
#include "io/medical/metaimage.hpp"
#include "io/medical/text_header.hpp"
#include "io/medical/vectors.hpp"
#include "io/units.hpp"

namespace faltung::io {
namespace {

using namespace metaimage;

std::string describe_grid(const Grid& grid, const StoredOrder& order, const std::string& unit) {
  const std::size_t rank = order.extents.size();
  const auto padded = [rank](const WorldVector& first) {
    std::vector<double> values(first.begin(), first.end());
    values.resize(rank);
    return values;
  };
  const double per_millimetre = unit_factor("mm", unit).value_or(1);
  std::vector<double> spacing = padded(scaled(grid.spacing, per_millimetre));
  std::vector<double> origin = padded(scaled(swap_lps(grid.origin), per_millimetre));
  bool has_steps = grid.has_lengths;
  for (std::size_t axis = 3; axis < rank; ++axis) {
    const AxisScale& scale = order.later_scales[axis - 3];
    spacing[axis] = scale.step > 0 ? scale.step : 1;
    origin[axis] = scale.start.value_or(0);
    has_steps |= spacing[axis] != 1;
  }
  std::string text;
  if (grid.placement == Placement::position) {
    text = "TransformMatrix =";
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::vector<double> row = padded(axis < 3 ? swap_lps(grid.directions.at(axis)) : WorldVector{});
      if (axis >= 3) row[axis] = 1;
      text += fmt::format(" {}", fmt::join(row, " "));
    }
    text += fmt::format("\nOffset = {}\n", fmt::join(origin, " "));
  }
  if (has_steps) text += fmt::format("ElementSpacing = {}\n", fmt::join(spacing, " "));
  return text;
}

/// The input's other fields, less those that have become false.
std::string passed_on(const Metadata& input, const ImageHeader& header, const Grid& grid, std::size_t rank) {
  const Changes& changes = header.changes;
  std::string text;
  for (auto [name, value] : input.fields) {
    if (changes.values && is_among(name, "elementmin elementmax elementnbits")) continue;
    if (rank != input.rank && is_among(name, "centerofrotation anatomicalorientation")) continue;
    if (is_stale_copy(name, changes) || (is_transposed(changes) && is_among(name, "elementsize sequenceid")))
      continue;
    if ((!changes.filtered.empty() || !grid.has_lengths) && is_among(name, "elementsize")) continue;
    if (is_among(name, "anatomicalorientation") && value.size() >= grid.rank()) {
      const std::string letters = value;
      for (std::size_t axis = 0; axis < grid.rank(); ++axis)
        value[axis] = letters[former_places(header, grid).at(axis)];
    }
    text += fmt::format("{} = {}\n", name, value);
  }
  return text;
}

std::string describe_elements(const ImageHeader& header, std::int64_t channels) {
  std::string text;
  if (channels > 1) text += fmt::format("ElementNumberOfChannels = {}\n", channels);
  if (!header.map.is_identity()) {
    text += fmt::format("ElementToIntensityFunctionSlope = {}\nElementToIntensityFunctionOffset = {}\n",
                        header.map.scale, header.map.offset);
  }
  return text +
         fmt::format("ElementType = {}\n",
                     std::ranges::find(type_names, medical_type(header.type), &TypeName::first)->second);
}

}  // namespace

TextHeaded create_metaimage(const Path& path, const ImageHeader& header, const std::string& data_name) {
  if (is_complex(header.type))
    reject("MetaImage cannot hold {}; write .nii, .nrrd or .npy", name_of(header.type));
  const Grid grid = grid_of(header);
  // The world has as many coordinates as the image has axes, so a slice in space needs a third.
  const StoredOrder order = stored_order(header, grid, grid.fits_in(grid.rank()) ? 1 : 3, "MetaImage");
  const std::size_t rank = order.extents.size();
  if (rank > most_axes) reject("MetaImage holds up to {} axes, not {}; write .npy", most_axes, rank);
  BodyContents contents{medical_type(header.type)};
  if (header.compress) contents.compression = Compression::zlib;

  std::string text = fmt::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = False\nCompressedData = "
      "{}\n",
      rank, header.compress ? "True" : "False");
  if (header.compress && data_name.empty()) {
    text += "CompressedDataSize = ";
    contents.length_field = text.size();
    text += std::string(20, ' ') + '\n';
  }
  const auto* const input = std::any_cast<Metadata>(&header.metadata);
  text += describe_grid(grid, order, input != nullptr ? input->unit : "mm");
  if (input != nullptr) text += passed_on(*input, header, grid, rank);
  text += fmt::format("DimSize = {}\n{}{} = {}\n", fmt::join(order.extents, " "),
                      describe_elements(header, order.channels), last_field,
                      data_name.empty() ? "LOCAL" : data_file_field(data_name));
  if (data_name.empty()) contents.header = std::exchange(text, {});
  return {arranging_vectors(create_body(path, contents), header, ComponentPlace::last, header.vector_frame),
          text};
}

}  // namespace faltung::io
