#pragma once

#include <array>
#include <string>
#include <string_view>

#include "faltung/element_type.hpp"

namespace faltung::io::nifti {

inline constexpr std::size_t most_axes = 7;
inline constexpr int rgb_code = 128;
inline constexpr int rgba_code = 2304;

/// The fields that matter here, by the standard's names. The two versions differ in their places and widths.
struct Header {
  int version = 1;  ///< 0 is Analyze 7.5, whose fields end with `vox_offset`.
  bool big_endian = false;
  bool is_single_file = true;
  std::array<double, most_axes + 1> dim{};
  std::array<double, most_axes + 1> pixdim{};
  double datatype = 0;
  double bitpix = 0;
  double vox_offset = 0;
  double intent_code = 0;
  double scl_slope = 0;
  double scl_inter = 0;
  double xyzt_units = 0;
  double qform_code = 0;
  double sform_code = 0;
  std::array<double, 3> quatern{};
  std::array<double, 3> qoffset{};
  std::array<double, 12> srow{};
};

/// With the four bytes that announce extensions.
[[nodiscard]] constexpr std::int64_t header_bytes(int version) { return version == 2 ? 544 : 352; }

/// `bytes` start with the header's length.
[[nodiscard]] Header parse(std::string_view bytes);
[[nodiscard]] std::string serialize(Header header);

[[nodiscard]] ElementType type_of_datatype(int code);
[[nodiscard]] int datatype_of(ElementType type);

/// By `xyzt_units`. An unknown unit counts as millimetres or seconds.
[[nodiscard]] double millimetres_per_unit(int units);
[[nodiscard]] double seconds_per_unit(int units);

}  // namespace faltung::io::nifti
