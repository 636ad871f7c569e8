#include "io/medical/nifti_header.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/fail.hpp"
#include "io/flat.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::nifti {
namespace {

using namespace std::string_view_literals;
using enum ElementType;

constexpr std::size_t first_magic_offset = 344;
constexpr std::size_t second_magic_offset = 4;

constexpr auto datatypes = std::to_array<std::pair<int, ElementType>>({{2, uint8},
                                                                       {4, int16},
                                                                       {8, int32},
                                                                       {16, float32},
                                                                       {32, complex64},
                                                                       {64, float64},
                                                                       {256, int8},
                                                                       {512, uint16},
                                                                       {768, uint32},
                                                                       {1024, int64},
                                                                       {1280, uint64},
                                                                       {1792, complex128},
                                                                       {rgb_code, uint8},
                                                                       {rgba_code, uint8}});

struct Place {
  std::size_t offset;
  ElementType type;
};

template <class Visit>
void for_each_field(Header& header, Visit visit) {
  const auto fields = [&](std::span<double> values, Place first, Place second) {
    visit(View(values.data(), {std::ssize(values)}), header.version == 2 ? second : first);
  };
  const auto field = [&](double& value, Place first, Place second) { fields({&value, 1}, first, second); };
  fields(header.dim, {40, int16}, {16, int64});
  field(header.datatype, {70, int16}, {12, int16});
  field(header.bitpix, {72, int16}, {14, int16});
  fields(header.pixdim, {76, float32}, {104, float64});
  field(header.vox_offset, {108, float32}, {168, int64});
  field(header.scl_slope, {112, float32}, {176, float64});
  field(header.scl_inter, {116, float32}, {184, float64});
  field(header.cal_max, {124, float32}, {192, float64});
  field(header.cal_min, {128, float32}, {200, float64});
  if (header.version == 0) {
    field(header.orient, {252, uint8}, {});
    return fields(header.originator, {253, int16}, {});
  }
  field(header.intent_code, {68, int16}, {504, int32});
  fields(header.intent_p, {56, float32}, {80, float64});
  field(header.dim_info, {39, uint8}, {524, uint8});
  field(header.slice_code, {122, uint8}, {496, int32});
  field(header.slice_start, {74, int16}, {224, int64});
  field(header.slice_end, {120, int16}, {232, int64});
  field(header.slice_duration, {132, float32}, {208, float64});
  field(header.toffset, {136, float32}, {216, float64});
  field(header.xyzt_units, {123, uint8}, {500, int32});
  field(header.qform_code, {252, int16}, {344, int32});
  field(header.sform_code, {254, int16}, {348, int32});
  fields(header.quatern, {256, float32}, {352, float64});
  fields(header.qoffset, {268, float32}, {376, float64});
  fields(header.srow, {280, float32}, {400, float64});
}

template <class Visit>
void for_each_text(Header& header, Visit visit) {
  const bool is_second = header.version == 2;
  visit(header.descrip, is_second ? 240 : 148, 80);
  visit(header.aux_file, is_second ? 320 : 228, 24);
  if (header.version > 0) visit(header.intent_name, is_second ? 508 : 328, 16);
}

/// Each is its length, its code and its data, padded to a multiple of 16 bytes.
std::string serialize(const std::vector<Extension>& extensions) {
  std::string bytes;
  for (const Extension& extension : extensions) {
    const std::array words{static_cast<std::int32_t>((extension.data.size() + 8 + 15) / 16 * 16),
                           extension.code};
    const std::size_t start = bytes.size();
    bytes.append(reinterpret_cast<const char*>(words.data()), sizeof(words)).append(extension.data);
    bytes.resize(start + words[0]);
  }
  return bytes;
}

}  // namespace

Header parse(std::string_view bytes) {
  Header header{.big_endian = bytes.starts_with('\0')};
  const bool is_second = bytes.substr(0, 4).find('\x02') != std::string_view::npos;
  const std::int64_t length = header_bytes(is_second ? 2 : 1) - 4;
  if (std::ssize(bytes) < length)
    reject("the file is cut short: its NIfTI header has {} of {} bytes", bytes.size(), length);
  const std::string_view magic = bytes.substr(is_second ? second_magic_offset : first_magic_offset, 4);
  header.is_single_file = magic == (is_second ? "n+2\0"sv : "n+1\0"sv);
  const bool is_pair = magic == (is_second ? "ni2\0"sv : "ni1\0"sv);
  if (is_second && !header.is_single_file && !is_pair)
    reject("the NIfTI-2 header is damaged: it lacks its mark");
  header.version = is_second ? 2 : header.is_single_file || is_pair ? 1 : 0;
  for_each_field(header, [&](const View& values, Place place) {
    const Array stored(place.type, values.shape());
    const std::span field(stored.data(), values.size() * size_of(place.type));
    std::memcpy(field.data(), &bytes[place.offset], field.size());
    if (header.big_endian) swap_bytes(field, place.type);
    convert_on_host(stored, values);
  });
  for_each_text(header, [&](std::string& text, std::size_t offset, std::size_t room) {
    text = bytes.substr(offset, room);
  });
  return header;
}

std::string serialize(Header header) {
  const std::string extensions = serialize(header.extensions);
  const bool is_wide = std::ranges::max(header.dim) > 0x7fff || extensions.size() >= 1 << 27;
  header.version = is_wide ? 2 : std::max(header.version, 1);
  std::string bytes(header_bytes(header.version), '\0');
  header.vox_offset = static_cast<double>(bytes.size() + extensions.size());
  const auto length = static_cast<std::int32_t>(bytes.size() - 4);
  std::memcpy(bytes.data(), &length, sizeof(length));
  const std::string_view magic = header.version == 2 ? "n+2\0\r\n\x1a\n"sv : "n+1\0"sv;
  magic.copy(&bytes[header.version == 2 ? second_magic_offset : first_magic_offset], magic.size());
  for_each_field(header, [&](const View& values, Place place) {
    convert_on_host(values, View(static_cast<void*>(&bytes[place.offset]), place.type, values.shape()));
  });
  for_each_text(header, [&](const std::string& text, std::size_t offset, std::size_t room) {
    text.copy(&bytes[offset], room);
  });
  bytes[length] = extensions.empty() ? '\0' : '\1';
  return bytes + extensions;
}

ElementType type_of_datatype(int code) {
  const auto* const found = std::ranges::find(datatypes, code, &std::pair<int, ElementType>::first);
  if (found == datatypes.end())
    reject("NIfTI datatype {} is not supported; expected numbers of 8 to 64 bits, or RGB", code);
  return found->second;
}

int datatype_of(ElementType type) {
  return std::ranges::find(datatypes, type, &std::pair<int, ElementType>::second)->first;
}

std::string space_unit(const Header& header) {
  const int code = static_cast<int>(header.xyzt_units) & space_units;
  return code == 1 ? "m" : code == 3 ? "um" : "mm";
}

std::string time_unit(const Header& header) {
  constexpr std::array names{"", "s", "ms", "us", "Hz", "ppm", "rad/s", ""};
  return names.at((static_cast<int>(header.xyzt_units) & time_units) >> 3);
}

}  // namespace faltung::io::nifti
