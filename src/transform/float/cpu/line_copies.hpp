#pragma once

// The vector loops that carry lines between the caller's arrays and the layouts that passes work on.
// Distances count real numbers.

#include <cstdint>

namespace faltung::floating {

/// Bundles that are filled together, so that a walk down columns uses several cache lines of each row.
template <class T>
struct Panel {
  T* data;
  std::int64_t pitch;
  std::int64_t bundles;

  [[nodiscard]] T* bundle(std::int64_t index) const { return data + index * pitch; }
};

/// Where a panel's lines lie in an array.
template <class T>
struct PanelLines {
  T* data;
  const std::int64_t* offsets;  ///< Of each line's first element.
  std::int64_t count;
  std::int64_t length;
  std::int64_t step;   ///< Between the elements of a line.
  std::int64_t parts;  ///< Real numbers in an element.
};

template <class T>
struct Planes {
  T* re;
  T* im;
};

template <class T>
struct CopyCode {
  /// The real numbers of a line land `spacing` vectors apart, which is 1 for complex lines.
  void (*load)(const PanelLines<const T>&, const Panel<T>&, std::int64_t spacing);
  /// Real number i of a line comes from vector `places[i]`. The parts of a complex number are neighbours.
  void (*store)(const Panel<T>&, const std::int32_t* places, T scale, const PanelLines<T>&);
  /// Products with a dense complex line on one side. Planes are whole vectors; zeros fill the last of `out`.
  void (*split_product)(const T* line, Planes<const T> factors, std::int64_t count, Planes<T> out);
  void (*join_product)(Planes<const T> values, Planes<const T> factors, std::int64_t count, T* line);
};

/// The loops of the best instruction set.
template <class T>
[[nodiscard]] CopyCode<T> copy_code();

}  // namespace faltung::floating
