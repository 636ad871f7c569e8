#include <algorithm>
#include <span>

#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/metaimage.hpp"
#include "io/medical/text_header.hpp"
#include "io/medical/world.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io {
namespace {

using namespace metaimage;

/// The writer makes these anew.
constexpr std::string_view described_fields =
    "objecttype ndims dimsize elementtype elementnumberofchannels elementdatafile headersize binarydata "
    "binarydatabyteordermsb elementbyteordermsb compresseddata compresseddatasize elementspacing "
    "elementorigin offset origin position imageposition elementdirection transformmatrix rotation "
    "orientation "
    "elementtointensityfunctionslope elementtointensityfunctionoffset";

bool is_local(const Fields& fields) {
  return fields.has(last_field) && lower_case(fields.text(last_field)) == "local";
}

Fields read_fields(HeaderLines& lines, Metadata& metadata) {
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
    if (!is_among(name, described_fields))
      metadata.fields.emplace_back(trimmed(name), trimmed(std::string_view(*line).substr(equals + 1)));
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

/// The direction of an axis. Those past the third are no part of space.
WorldVector direction_along(const Fields& fields, std::string_view matrix, std::size_t axis,
                            std::size_t rank) {
  if (!fields.has(matrix)) return axis < 3 ? default_direction(axis) : WorldVector{};
  const std::vector<double> numbers = fields.numbers(matrix, rank * rank);
  const WorldVector direction = direction_of(world_vector(std::span(numbers).subspan(axis * rank, rank)));
  if (axis >= 3 && direction != WorldVector{})
    reject("the header's '{}' turns axis {} into space; only the first three may lie there", matrix,
           axis + 1);
  return direction;
}

/// `image` has its axes, of which the header lists `rank`.
void place(ImageHeader& image, const Fields& fields, std::size_t rank, const std::string& unit) {
  const std::string_view spacing = fields.choose({"ElementSpacing", "ElementSize"});
  const std::string_view origin =
      fields.choose({"ImagePosition", "Offset", "Origin", "Position", "ElementOrigin"});
  const std::string_view matrix =
      fields.choose({"TransformMatrix", "Rotation", "Orientation", "ElementDirection"});
  const bool is_placed = fields.has(origin) || fields.has(matrix);
  if (!is_placed && !fields.has(spacing)) return;
  const std::vector steps =
      fields.has(spacing) ? fields.numbers(spacing, rank) : std::vector<double>(rank, 1);
  const std::vector starts = fields.has(origin) ? fields.numbers(origin, rank) : std::vector<double>(rank);
  Pose pose{scaled(world_vector(starts), unit_factor(unit, "mm").value_or(1)),
            std::vector<WorldVector>(image.shape.size())};
  image.scales.resize(image.shape.size());
  for (std::size_t axis = 0; axis < rank; ++axis) {
    AxisScale& scale = image.scales[rank - 1 - axis];
    scale = scale_of_step(steps[axis], axis < 3 ? unit : axis == 3 ? "s" : "");
    if (axis >= 3 && std::isnormal(starts[axis])) scale.start = starts[axis];
    const WorldVector direction = direction_along(fields, matrix, axis, rank);
    if (scale.step > 0) pose.directions[rank - 1 - axis] = scaled(direction, steps[axis] < 0 ? -1 : 1);
  }
  if (is_placed) set_pose(image, std::move(pose));
}

ValueMap map_of(const Fields& fields) {
  const auto number = [&](std::string_view name, double otherwise) {
    const double value = fields.has(name) ? fields.numbers(name, 1)[0] : otherwise;
    return std::isnormal(value) ? value : otherwise;
  };
  return {number("ElementToIntensityFunctionSlope", 1), number("ElementToIntensityFunctionOffset", 0)};
}

ImageHeader image_of(const Fields& fields, Metadata metadata) {
  if (fields.has("ObjectType") && lower_case(fields.text("ObjectType")) != "image")
    reject("the file holds a '{}', not an image", excerpt(fields.text("ObjectType")));
  const std::int64_t rank = fields.integer("NDims", 1);
  if (rank > most_axes) reject("the header claims {} axes; the limit is {}", rank, most_axes);
  ImageHeader image{fields.integers("DimSize", rank, 1), type_of(fields),
                    std::string("CCCCCCTZYX").substr(most_axes - rank)};
  std::ranges::reverse(image.shape);
  constexpr std::string_view channels_field = "ElementNumberOfChannels";
  if (const std::int64_t channels = fields.has(channels_field) ? fields.integer(channels_field, 1) : 1;
      channels > 1) {
    image.shape.push_back(channels);
    image.axes += 'S';
    image.is_vector = image.type != ElementType::uint8 || (channels != 3 && channels != 4);
  }
  if (fields.has("DistanceUnits") && unit_factor(fields.text("DistanceUnits"), "mm"))
    metadata.unit = canonical_unit(fields.text("DistanceUnits"));
  place(image, fields, rank, metadata.unit);
  image.map = map_of(fields);
  metadata.rank = rank;
  image.metadata = std::move(metadata);
  return image;
}

}  // namespace

std::unique_ptr<Decoder> open_metaimage(const Path& path) {
  HeaderLines lines(path);
  Metadata metadata;
  const Fields fields = read_fields(lines, metadata);
  ImageHeader image = image_of(fields, std::move(metadata));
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

}  // namespace faltung::io
