#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/element_type.hpp"

namespace faltung::io::nifti {

inline constexpr std::size_t most_axes = 7;
inline constexpr int rgb_code = 128;
inline constexpr int rgba_code = 2304;

inline constexpr int displacement_intent = 1006;
inline constexpr int vector_intent = 1007;

/// The bits of `xyzt_units`.
inline constexpr int space_units = 0x07;
inline constexpr int time_units = 0x38;

struct Extension {
  std::int32_t code;
  std::string data;
};

/// The fields by the standard's names. The two versions differ in their places and widths.
struct Header {
  int version = 1;  ///< 0 is Analyze 7.5, which lacks intent, timing, units and forms.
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
  std::array<double, 3> intent_p{};
  double dim_info = 0;
  double slice_code = 0;
  double slice_start = 0;
  double slice_end = 0;
  double slice_duration = 0;
  double toffset = 0;
  double cal_min = 0;
  double cal_max = 0;
  std::string descrip = {};
  std::string aux_file = {};
  std::string intent_name = {};
  double orient = 0;                   ///< Analyze's own. 0 is axial.
  std::array<double, 3> originator{};  ///< Where SPM puts Analyze's origin, in voxels counted from 1.
  std::vector<Extension> extensions = {};
};

/// With the four bytes that announce extensions.
[[nodiscard]] constexpr std::int64_t header_bytes(int version) { return version == 2 ? 544 : 352; }

/// `bytes` start with the header's length. Extensions are not read.
[[nodiscard]] Header parse(std::string_view bytes);

/// All that comes before the voxels of a single file. Takes version 2 where version 1 is too narrow.
[[nodiscard]] std::string serialize(Header header);

[[nodiscard]] ElementType type_of_datatype(int code);
[[nodiscard]] int datatype_of(ElementType type);

/// A header that names none means millimetres.
[[nodiscard]] std::string space_unit(const Header& header);

/// Of the fourth axis. Empty if the header names none.
[[nodiscard]] std::string time_unit(const Header& header);

}  // namespace faltung::io::nifti
