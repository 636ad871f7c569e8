#include "io/medical/nifti_header.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "convert/host_copy.hpp"
#include "core/fail.hpp"
#include "io/flat.hpp"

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
  if (header.version == 0) return;
  field(header.intent_code, {68, int16}, {504, int32});
  field(header.scl_slope, {112, float32}, {176, float64});
  field(header.scl_inter, {116, float32}, {184, float64});
  field(header.xyzt_units, {123, uint8}, {500, int32});
  field(header.qform_code, {252, int16}, {344, int32});
  field(header.sform_code, {254, int16}, {348, int32});
  fields(header.quatern, {256, float32}, {352, float64});
  fields(header.qoffset, {268, float32}, {376, float64});
  fields(header.srow, {280, float32}, {400, float64});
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
  return header;
}

std::string serialize(Header header) {
  std::string bytes(header_bytes(header.version), '\0');
  const auto length = static_cast<std::int32_t>(bytes.size() - 4);
  std::memcpy(bytes.data(), &length, sizeof(length));
  const std::string_view magic = header.version == 2 ? "n+2\0\r\n\x1a\n"sv : "n+1\0"sv;
  magic.copy(&bytes[header.version == 2 ? second_magic_offset : first_magic_offset], magic.size());
  for_each_field(header, [&](const View& values, Place place) {
    convert_on_host(values, View(static_cast<void*>(&bytes[place.offset]), place.type, values.shape()));
  });
  return bytes;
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

double millimetres_per_unit(int units) {
  const int code = units & 0x07;
  return code == 1 ? 1e3 : code == 3 ? 1e-3 : 1;
}

double seconds_per_unit(int units) {
  const int code = units & 0x38;
  return code == 16 ? 1e-3 : code == 24 ? 1e-6 : 1;
}

}  // namespace faltung::io::nifti
