/// NRRD: lines of "field: value", then an empty line and the voxels, or the name of their file. Fields with a
/// value for each axis list the fastest first.

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/grid.hpp"
#include "io/medical/text_header.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using enum ElementType;

constexpr std::int64_t most_axes = 16;

constexpr std::string_view field_names =
    "axismaxs axismins blocksize byteskip centerings centers content datafile dimension encoding endian "
    "kinds "
    "labels lineskip max measurementframe min number oldmax oldmin sampleunits sizes space spacedimension "
    "spacedirections spaceorigin spaceunits spacings thicknesses type units";

/// Without blanks.
constexpr auto type_names = std::to_array<std::pair<ElementType, std::string_view>>(
    {{int8, "signedchar int8 int8_t"},
     {uint8, "uchar unsignedchar uint8 uint8_t"},
     {int16, "short shortint signedshort signedshortint int16 int16_t"},
     {uint16, "ushort unsignedshort unsignedshortint uint16 uint16_t"},
     {int32, "int signedint int32 int32_t"},
     {uint32, "uint unsignedint uint32 uint32_t"},
     {int64, "longlong longlongint signedlonglong signedlonglongint int64 int64_t"},
     {uint64, "ulonglong unsignedlonglong unsignedlonglongint uint64 uint64_t"},
     {float32, "float"},
     {float64, "double"}});

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(words_of(words), Fields::key_of(word)) > 0;
}

struct Text {
  Fields fields;
  std::string segments;
  std::int64_t end = 0;
};

Text read_text(const Path& path) {
  HeaderLines lines(path);
  if (!lines.next().value_or("").starts_with("NRRD00"))
    reject("not a NRRD file: its first line should be like NRRD0004");
  const bool is_header_only = lower_case(path.extension().string()) == ".nhdr";
  Text text;
  while (const std::optional<std::string> line = lines.next()) {
    if (line->empty() && !is_header_only) break;
    if (line->empty() || line->starts_with('#')) continue;
    const std::size_t colon = line->find(':');
    const std::string name = line->substr(0, colon);
    if (colon != std::string::npos && line->find(":=") != colon && is_among(name, field_names)) {
      text.fields.add(name, line->substr(colon + 1));
      if (Fields::key_of(name) == "datafile" && text.fields.text(name).starts_with("LIST")) break;
    } else if (line->find(":=") == std::string::npos) {
      reject("line {} of the header is '{}', which is no NRRD field", lines.number(), excerpt(*line));
    } else if (line->starts_with("Segment")) {
      text.segments += *line + '\n';
    }
  }
  text.end = lines.offset();
  return text;
}

ElementType type_of(const Fields& fields) {
  for (const auto& [type, names] : type_names) {
    if (is_among(fields.text("type"), names)) return type;
  }
  reject("the type '{}' is not supported; expected one such as uint8, short or float",
         excerpt(fields.text("type")));
}

/// Words, or groups in brackets or quotes, which lose those.
std::vector<std::string_view> items_of(const Fields& fields, std::string_view name, std::size_t count) {
  if (!fields.has(name)) return std::vector<std::string_view>(count);
  std::vector<std::string_view> items;
  for (std::string_view rest = fields.text(name); !rest.empty();) {
    const bool is_group = rest.starts_with('(') || rest.starts_with('"');
    const std::size_t end = std::min(rest.find_first_of(!is_group        ? " \t"
                                                        : rest[0] == '(' ? ")"
                                                                         : "\"",
                                                        1),
                                     rest.size());
    items.push_back(rest.substr(0, end).substr(is_group ? 1 : 0));
    rest = trimmed(rest.substr(std::min(end + 1, rest.size())));
  }
  if (items.size() != count)
    reject("the header's '{}' is '{}'; expected {} values, not {}", name, excerpt(fields.text(name)), count,
           items.size());
  return items;
}

/// The world that directions and the origin are given in. One without anatomy counts as LPS, as it does to
/// ITK.
class Space {
 public:
  explicit Space(const Fields& fields) {
    if (fields.has("space")) {
      const std::string name = replaced(Fields::key_of(fields.text("space")), "-", "");
      rank_ = name.ends_with("time") || is_among(name, "rast last lpst") ? 4 : 3;
      const auto is = [&](std::string_view letters, std::string_view words) {
        return name.starts_with(letters) || name.starts_with(words);
      };
      if (is("ras", "rightanteriorsuperior")) {
        signs_ = {1, 1, 1};
      } else if (is("las", "leftanteriorsuperior")) {
        signs_ = {-1, 1, 1};
      } else if (!is("lps", "leftposteriorsuperior") && !is("scannerxyz", "3d")) {
        reject("the space '{}' is not known; expected one such as left-posterior-superior",
               excerpt(fields.text("space")));
      }
    } else {
      rank_ = std::min(fields.integer("space dimension", 1), most_axes);
    }
    const std::vector<std::string_view> units = items_of(fields, "space units", rank_);
    for (std::size_t part = 0; part < std::min<std::size_t>(rank_, 3); ++part)
      signs_.at(part) *= units[part].empty() ? 1 : millimetres_in(units[part]).value_or(0);
  }

  [[nodiscard]] bool has_known_units() const { return std::ranges::count(signs_, 0) == 0; }

  /// The part in space, and the part in time.
  [[nodiscard]] std::pair<WorldVector, double> vector(std::string_view name, std::string_view text) const {
    std::vector<double> parts = parse_numbers(name, text, rank_, ", \t");
    parts.resize(4);
    return {{parts[0] * signs_[0], parts[1] * signs_[1], parts[2] * signs_[2]}, parts[3]};
  }

 private:
  std::size_t rank_ = 3;
  WorldVector signs_{-1, -1, 1};
};

char name_of_kind(std::string_view kind) {
  if (kind.empty() || is_among(kind, "domain space ??? none")) return 'Q';
  if (is_among(kind, "time")) return 'T';
  return Fields::key_of(kind).ends_with("color") ? 'S' : 'C';
}

/// `names` are those of the axes, fastest first, with Q for any that may be spatial.
MedicalMetadata place_by_directions(const Fields& fields, std::string& names) {
  const Space space(fields);
  MedicalMetadata metadata{space.has_known_units() ? Placement::position : Placement::nothing};
  metadata.axes.resize(names.size());
  const std::vector<std::string_view> directions = items_of(fields, "space directions", names.size());
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    if (is_among(directions[axis], "none")) {
      if (names[axis] == 'Q') names[axis] = 'C';
      continue;
    }
    const auto [step, time] = space.vector("space directions", directions[axis]);
    const bool is_time = step == WorldVector{} && time != 0;
    names[axis] = is_time ? 'T' : 'Q';
    metadata.axes[axis] = is_time ? MedicalMetadata::Axis{time} : axis_of_step(step);
  }
  if (fields.has("space origin"))
    metadata.origin = space.vector("space origin", items_of(fields, "space origin", 1)[0]).first;
  return metadata;
}

MedicalMetadata place_by_spacings(const Fields& fields, const std::string& names) {
  MedicalMetadata metadata{.axes = std::vector<MedicalMetadata::Axis>(names.size())};
  if (!fields.has("spacings")) return metadata;
  metadata.placement = Placement::spacing;
  const std::vector<double> spacings = fields.numbers("spacings", names.size());
  const std::vector<std::string_view> units = items_of(fields, "units", names.size());
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    const double unit =
        names[axis] != 'Q' || units[axis].empty() ? 1 : millimetres_in(units[axis]).value_or(0);
    metadata.axes[axis].spacing = std::abs(spacings[axis]) * unit;
  }
  return metadata;
}

ImageHeader image_of(const Text& text) {
  const Fields& fields = text.fields;
  const std::int64_t rank = fields.integer("dimension", 1);
  if (rank > most_axes) reject("the header claims {} axes; the limit is {}", rank, most_axes);
  ImageHeader image{fields.integers("sizes", rank, 1), type_of(fields)};
  const std::vector<std::string_view> kinds = items_of(fields, "kinds", rank);
  std::ranges::transform(kinds, std::back_inserter(image.axes), name_of_kind);
  MedicalMetadata metadata = fields.has("space directions") ? place_by_directions(fields, image.axes)
                                                            : place_by_spacings(fields, image.axes);
  metadata.segments = text.segments;
  std::size_t spatial = 0;
  for (char& name : image.axes) {
    if (name == 'Q') name = "XYZT"[std::min<std::size_t>(spatial++, 3)];
  }
  std::ranges::reverse(image.shape);
  std::ranges::reverse(image.axes);
  std::ranges::reverse(metadata.axes);
  if (is_among(kinds[0], "complex") && rank > 1 && image.shape.back() == 2 && is_real_float(image.type)) {
    image.type = complex_of(image.type);
    image.shape.pop_back();
    image.axes.pop_back();
    metadata.axes.pop_back();
  }
  image.metadata = std::move(metadata);
  return image;
}

void set_encoding(Body& body, const Fields& fields, ElementType type) {
  const std::string& encoding = fields.text("encoding");
  if (is_among(encoding, "gzip gz")) {
    body.compression = Compression::gzip;
  } else if (is_among(encoding, "bzip2 bz2")) {
    body.compression = Compression::bzip2;
  } else if (is_among(encoding, "ascii text txt")) {
    body.spelling = Spelling::decimal;
  } else if (is_among(encoding, "hex")) {
    body.spelling = Spelling::hexadecimal;
  } else if (!is_among(encoding, "raw")) {
    reject("the encoding '{}' is not supported; expected raw, gzip, bzip2, ascii or hex", excerpt(encoding));
  }
  if (size_of(type) == 1 || body.spelling == Spelling::decimal) return;
  const std::string& endian = fields.text("endian");
  if (!is_among(endian, "little big"))
    reject("the header's 'endian' is '{}'; expected little or big", excerpt(endian));
  body.big_endian = is_among(endian, "big");
}

std::int64_t offset_after_lines(const Body& body, std::int64_t count) {
  HeaderLines lines(body.file, body.offset);
  while (count > 0 && lines.next()) --count;
  return lines.offset();
}

}  // namespace

std::unique_ptr<Decoder> open_nrrd(const Path& path) {
  const Text text = read_text(path);
  const Fields& fields = text.fields;
  ImageHeader image = image_of(text);
  Body body{.file = path, .offset = text.end};
  if (fields.has("data file") || lower_case(path.extension().string()) == ".nhdr")
    body = {.file = data_file_of(path, fields.text("data file")), .is_detached = true};
  set_encoding(body, fields, image.type);
  if (fields.has("line skip")) {
    const std::int64_t count = fields.integer("line skip", 0);
    body.offset = naming(body.file.native(), [&] { return offset_after_lines(body, count); });
  }
  if (fields.has("byte skip")) body.skip = fields.integer("byte skip", -1);
  return open_body(body, std::move(image));
}

}  // namespace faltung::io
