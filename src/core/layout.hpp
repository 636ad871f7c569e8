#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "faltung/view.hpp"

namespace faltung {

/// The product of the extents. Refuses negative extents and products past 2^56.
[[nodiscard]] std::int64_t element_count(std::span<const std::int64_t> shape);

[[nodiscard]] Strides dense_strides(const Shape& shape, ElementType type);

/// Whether the view is dense in C order.
[[nodiscard]] bool is_dense(const ConstView& view);

/// A pointer as a number, or in an OpenCL buffer the offset.
[[nodiscard]] std::int64_t position_of(const Address& address);

/// A power of two divides this if it divides the position of every element.
[[nodiscard]] std::int64_t position_bits(const ConstView& view);

/// Bytes relative to a view's first element.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

/// From the lowest to the highest byte that a view touches.
[[nodiscard]] ByteRange byte_range(const ConstView& view);

/// Whether two views may share a byte. Views that interleave at a common pitch, such as two channels or two
/// halves of one image, are told apart.
[[nodiscard]] bool may_overlap(const ConstView& first, const ConstView& second);

/// Whether two elements of one view may share a byte, as with a zero stride.
[[nodiscard]] bool may_overlap_itself(const ConstView& view);

/// The view whose axis i is `view`'s axis `order[i]`.
[[nodiscard]] ConstView transposed(const ConstView& view, std::span<const int> order);
[[nodiscard]] View transposed(const View& view, std::span<const int> order);

/// The axes from the largest stride to the smallest.
[[nodiscard]] std::vector<int> axes_in_memory_order(const ConstView& view);

[[nodiscard]] inline Address advanced(Address address, std::int64_t bytes) {
  address.offset += bytes;
  return address;
}

/// "512 x 384", or "scalar".
[[nodiscard]] std::string to_string(std::span<const std::int64_t> shape);

}  // namespace faltung
