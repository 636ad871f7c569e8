#pragma once

#include <cstdint>
#include <string>

#include "faltung/array.hpp"

namespace faltung::test {

/// How a view lies in its allocation. The default is dense C order that fills the allocation.
struct Arrangement {
  std::int64_t margin = 0;  ///< Guard elements on both sides along every axis.
  std::int64_t step = 1;    ///< Between neighbours along the fastest axis, in elements.
  bool reversed = false;    ///< Every stride is negative.
  bool fortran = false;     ///< The first axis is the fastest.
  std::int64_t shift_bytes = 0;
};

/// A strided view in an allocation whose other bytes are all ones: NaN for floats, so that reading one spoils
/// the result. The view's own elements start out the same.
class GuardedArray {
 public:
  GuardedArray(ElementType type, const Shape& shape, const Arrangement& arrangement,
               const std::string& device);
  /// With the elements of a host view.
  GuardedArray(const ConstView& contents, const Arrangement& arrangement, const std::string& device);

  [[nodiscard]] View view() const { return view_in(storage_); }

  /// A dense host copy of the elements. It bypasses the library's strided copies.
  [[nodiscard]] Array elements() const;

  [[nodiscard]] bool guards_intact() const;

 private:
  struct Geometry {
    Strides strides;
    std::int64_t first_byte = 0;
    std::int64_t bytes = 0;
  };
  static Geometry geometry_of(ElementType type, const Shape& shape, const Arrangement& arrangement);

  [[nodiscard]] View view_in(const Array& storage) const;
  [[nodiscard]] Array guard_bytes() const;

  ElementType type_;
  Shape shape_;
  Geometry geometry_;
  Array storage_;
};

}  // namespace faltung::test
