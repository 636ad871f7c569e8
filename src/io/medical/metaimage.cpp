/// MetaImage: lines of "Field = value", of which the last names the voxels' file or says that they follow.
/// Axes are listed fastest first, and the world is LPS.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/grid.hpp"
#include "io/medical/text_header.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using enum ElementType;
using TypeName = std::pair<ElementType, std::string_view>;

constexpr std::int64_t most_axes = 10;
constexpr std::string_view last_field = "ElementDataFile";

constexpr auto type_names = std::to_array<TypeName>({{int8, "MET_CHAR"},
                                                     {uint8, "MET_UCHAR"},
                                                     {int16, "MET_SHORT"},
                                                     {uint16, "MET_USHORT"},
                                                     {int32, "MET_INT"},
                                                     {uint32, "MET_UINT"},
                                                     {int32, "MET_LONG"},
                                                     {uint32, "MET_ULONG"},
                                                     {int64, "MET_LONG_LONG"},
                                                     {uint64, "MET_ULONG_LONG"},
                                                     {float32, "MET_FLOAT"},
                                                     {float64, "MET_DOUBLE"}});

bool is_local(const Fields& fields) {
  return fields.has(last_field) && lower_case(fields.text(last_field)) == "local";
}

Fields read_fields(HeaderLines& lines) {
  Fields fields;
  while (!is_local(fields) && !(fields.has(last_field) && fields.text(last_field).starts_with("LIST"))) {
    const std::optional<std::string> line = lines.next();
    if (!line) break;
    if (line->empty() || line->starts_with('#') || line->starts_with("//")) continue;
    const std::size_t equals = line->find_first_of("=:");
    if (equals == std::string::npos)
      reject("line {} of the header is '{}'; expected 'Field = value'", lines.number(), excerpt(*line));
    const std::string name = line->substr(0, equals);
    if (Fields::key_of(name) != "comment") fields.add(name, line->substr(equals + 1));
  }
  return fields;
}

bool flag_of(const Fields& fields, std::string_view name, bool otherwise) {
  if (!fields.has(name)) return otherwise;
  const std::string value = lower_case(fields.text(name));
  if (value == "true" || value == "t" || value == "1") return true;
  if (value == "false" || value == "f" || value == "0") return false;
  reject("the header's '{}' is '{}'; expected True or False", name, excerpt(fields.text(name)));
}

ElementType type_of(const Fields& fields) {
  const std::string wanted = replaced(lower_case(fields.text("ElementType")), "_array", "");
  for (const auto& [type, name] : type_names) {
    if (wanted == lower_case(name)) return type;
  }
  reject("the type '{}' is not supported; expected one such as MET_UCHAR or MET_FLOAT",
         excerpt(fields.text("ElementType")));
}

WorldVector world_vector(std::span<const double> parts) {
  WorldVector vector{};
  std::copy_n(parts.begin(), std::min(parts.size(), vector.size()), vector.begin());
  return swap_lps(vector);
}

/// With the axes fastest first.
MedicalMetadata metadata_of(const Fields& fields, std::size_t rank) {
  const std::string_view spacing = fields.choose({"ElementSpacing", "ElementSize"});
  const std::string_view origin = fields.choose({"Offset", "Origin", "Position"});
  const std::string_view matrix = fields.choose({"TransformMatrix", "Rotation", "Orientation"});
  const bool is_placed = fields.has(origin) || fields.has(matrix);
  MedicalMetadata metadata{is_placed             ? Placement::position
                           : fields.has(spacing) ? Placement::spacing
                                                 : Placement::nothing};
  if (fields.has(origin)) metadata.origin = world_vector(fields.numbers(origin, rank));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const double step = fields.has(spacing) ? fields.numbers(spacing, rank)[axis] : 1;
    std::vector<double> direction(rank);
    direction[axis] = 1;
    if (fields.has(matrix))
      std::copy_n(&fields.numbers(matrix, rank * rank)[axis * rank], rank, direction.begin());
    const MedicalMetadata::Axis unit = axis_of_step(scaled(world_vector(direction), step < 0 ? -1 : 1));
    metadata.axes.push_back(
        {std::abs(step), is_placed && axis < 3 && std::isnormal(step) ? unit.direction : WorldVector{}});
  }
  return metadata;
}

ImageHeader image_of(const Fields& fields) {
  if (fields.has("ObjectType") && lower_case(fields.text("ObjectType")) != "image")
    reject("the file holds a '{}', not an image", excerpt(fields.text("ObjectType")));
  const std::int64_t rank = fields.integer("NDims", 1);
  if (rank > most_axes) reject("the header claims {} axes; the limit is {}", rank, most_axes);
  ImageHeader image{fields.integers("DimSize", rank, 1), type_of(fields),
                    std::string("CCCCCCTZYX").substr(most_axes - rank)};
  MedicalMetadata metadata = metadata_of(fields, rank);
  std::ranges::reverse(image.shape);
  std::ranges::reverse(metadata.axes);
  constexpr std::string_view channels_field = "ElementNumberOfChannels";
  if (const std::int64_t channels = fields.has(channels_field) ? fields.integer(channels_field, 1) : 1;
      channels > 1) {
    image.shape.push_back(channels);
    image.axes += image.type == uint8 && (channels == 3 || channels == 4) ? 'S' : 'C';
    metadata.axes.emplace_back();
  }
  image.metadata = std::move(metadata);
  return image;
}

std::string describe_grid(const Grid& grid, std::size_t rank) {
  const auto padded = [rank](const WorldVector& first, double rest) {
    std::vector<double> values(first.begin(), first.end());
    values.resize(rank, rest);
    return values;
  };
  std::vector<double> spacing = padded(grid.spacing, 1);
  if (rank > 3 && std::isnormal(grid.time_step)) spacing[3] = grid.time_step;
  std::string text;
  if (grid.placement == Placement::position) {
    text = "TransformMatrix =";
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::vector<double> row = padded(axis < 3 ? swap_lps(grid.directions.at(axis)) : WorldVector{}, 0);
      if (axis >= 3) row[axis] = 1;
      text += fmt::format(" {}", fmt::join(row, " "));
    }
    text += fmt::format("\nOffset = {}\n", fmt::join(padded(swap_lps(grid.origin), 0), " "));
  }
  if (grid.placement != Placement::nothing)
    text += fmt::format("ElementSpacing = {}\n", fmt::join(spacing, " "));
  return text;
}

}  // namespace

std::unique_ptr<Decoder> open_metaimage(const Path& path) {
  HeaderLines lines(path);
  const Fields fields = read_fields(lines);
  ImageHeader image = image_of(fields);
  Body body{.file = path, .offset = lines.offset()};
  if (!is_local(fields)) body = {.file = data_file_of(path, fields.text(last_field)), .is_detached = true};
  // The size counts from the file's start.
  const std::int64_t header_size = fields.has("HeaderSize") ? fields.integer("HeaderSize", -1) : 0;
  if (header_size > 0) body.offset = header_size;
  body.skip = std::min<std::int64_t>(header_size, 0);
  body.may_be_longer = header_size != 0;
  body.big_endian = flag_of(fields, fields.choose({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"}), false);
  if (!flag_of(fields, "BinaryData", true)) {
    body.spelling = Spelling::decimal;
  } else if (flag_of(fields, "CompressedData", false)) {
    body.compression = Compression::zlib;
  }
  return open_body(body, std::move(image));
}

TextHeaded create_metaimage(const Path& path, const ImageHeader& header, const std::string& data_name) {
  if (is_complex(header.type))
    reject("MetaImage cannot hold {}; write .nii, .nrrd or .npy", name_of(header.type));
  const Grid grid = grid_of(header);
  // The world has as many coordinates as the image has axes, so a slice in space needs a third.
  const auto [channels, extents] = stored_order(header, grid, grid.fits_in(grid.rank()) ? 1 : 3, "MetaImage");
  if (extents.size() > most_axes)
    reject("MetaImage holds up to {} axes, not {}; write .npy", most_axes, extents.size());
  BodyContents contents{medical_type(header.type)};
  if (header.compress) contents.compression = Compression::zlib;

  std::string text = fmt::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = False\nCompressedData = "
      "{}\n",
      extents.size(), header.compress ? "True" : "False");
  if (header.compress && data_name.empty()) {
    text += "CompressedDataSize = ";
    contents.length_field = text.size();
    text += std::string(20, ' ') + '\n';
  }
  text += fmt::format("{}DimSize = {}\n", describe_grid(grid, extents.size()), fmt::join(extents, " "));
  if (channels > 1) text += fmt::format("ElementNumberOfChannels = {}\n", channels);
  text += fmt::format("ElementType = {}\n{} = {}\n",
                      std::ranges::find(type_names, contents.type, &TypeName::first)->second, last_field,
                      data_name.empty() ? "LOCAL" : data_name);
  if (!data_name.empty()) return {create_body(path, contents), text};
  contents.header = text;
  return {create_body(path, contents)};
}

}  // namespace faltung::io
