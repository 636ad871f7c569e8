#pragma once

/// MetaImage: lines of "Field = value", of which the last names the voxels' file or says that they follow.
/// Axes are listed fastest first, and the world is LPS.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/element_type.hpp"

namespace faltung::io::metaimage {

using TypeName = std::pair<ElementType, std::string_view>;

inline constexpr std::int64_t most_axes = 10;
inline constexpr std::string_view last_field = "ElementDataFile";

inline constexpr auto type_names = std::to_array<TypeName>({{ElementType::int8, "MET_CHAR"},
                                                            {ElementType::uint8, "MET_UCHAR"},
                                                            {ElementType::int16, "MET_SHORT"},
                                                            {ElementType::uint16, "MET_USHORT"},
                                                            {ElementType::int32, "MET_INT"},
                                                            {ElementType::uint32, "MET_UINT"},
                                                            {ElementType::int32, "MET_LONG"},
                                                            {ElementType::uint32, "MET_ULONG"},
                                                            {ElementType::int64, "MET_LONG_LONG"},
                                                            {ElementType::uint64, "MET_ULONG_LONG"},
                                                            {ElementType::float32, "MET_FLOAT"},
                                                            {ElementType::float64, "MET_DOUBLE"}});

/// What the description of an image leaves out.
struct Metadata {
  std::size_t rank = 0;
  std::string unit = "mm";                                       ///< Of the header's lengths.
  std::vector<std::pair<std::string, std::string>> fields = {};  ///< Names and values.
};

}  // namespace faltung::io::metaimage
