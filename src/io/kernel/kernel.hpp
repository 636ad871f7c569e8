#pragma once

#include <string>
#include <string_view>

#include "faltung/array.hpp"

namespace faltung::io {

struct Kernel {
  Array taps;  ///< Float64 or complex128.
  /// The letter of each leading axis that is no part of a single kernel, where a file has channels, colours
  /// or times. They keep the file's order.
  std::string stack_axes = {};

  [[nodiscard]] std::size_t spatial_rank() const { return taps.rank() - stack_axes.size(); }
};

/// The kernel that an argument names: an image file, or a text table in a file or in brackets. It loses axes
/// of length 1 if that leaves it with `rank`.
[[nodiscard]] Kernel read_kernel(const std::string& argument, std::size_t rank);

/// A float64 or complex128 array of one to three axes. docs/reference/kernel-files.md lists the forms.
[[nodiscard]] Array parse_table(std::string_view text);

/// The same as int64 or uint64, digit for digit.
[[nodiscard]] Array parse_integer_table(std::string_view text);

/// Such a table in a file or in brackets.
[[nodiscard]] Array read_integer_table(const std::string& argument);

/// Going by its name or its first bytes.
[[nodiscard]] bool is_image_file(const std::string& path);

}  // namespace faltung::io
