/// NRRD: lines of "field: value", then an empty line and the voxels, or the name of their file. Fields with a
/// value for each axis list the fastest first.

#include <algorithm>

#include "core/fail.hpp"
#include "io/medical/body.hpp"
#include "io/medical/nrrd_description.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using enum ElementType;

constexpr std::string_view field_names =
    "axismaxs axismins blocksize byteskip centerings centers content datafile dimension encoding endian "
    "kinds labels lineskip max measurementframe min number oldmax oldmin sampleunits sizes space "
    "spacedimension "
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

struct Text {
  Fields fields;
  std::vector<std::string> comments;
  std::vector<std::string> pairs;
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
    if (line->empty()) continue;
    const std::size_t colon = line->find(':');
    const std::string name = line->substr(0, colon);
    if (line->starts_with('#')) {
      text.comments.push_back(*line);
    } else if (colon != std::string::npos && line->find(":=") != colon && is_among(name, field_names)) {
      text.fields.add(name, line->substr(colon + 1));
      if (Fields::key_of(name) == "datafile" && text.fields.text(name).starts_with("LIST")) break;
    } else if (line->find(":=") == std::string::npos) {
      reject("line {} of the header is '{}', which is no NRRD field", lines.number(), excerpt(*line));
    } else {
      text.pairs.push_back(*line);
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
  Text text = read_text(path);
  const Fields& fields = text.fields;
  nrrd::Header header = nrrd::parse(fields);
  header.comments = std::move(text.comments);
  header.pairs = std::move(text.pairs);
  ImageHeader image = nrrd::describe(std::move(header), type_of(fields));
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
