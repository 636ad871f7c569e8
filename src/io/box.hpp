#pragma once

#include <functional>

#include "core/slabs.hpp"

namespace faltung::io {

/// Calls `visit` with the indices of each element, in C order.
void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit);

/// Cuts a shape into boxes of a few MiB that follow each other in C order, and visits their starts and
/// extents.
void for_each_piece(const Shape& shape, ElementType type,
                    const std::function<void(const Shape&, const Shape&)>& visit);

/// Visits the offset and the length, in bytes, of each run of neighbours that a box has in a dense array.
void for_each_run(const Shape& shape, ElementType type, const Shape& start, const Shape& extents,
                  const std::function<void(std::int64_t, std::int64_t)>& visit);

/// Of two views that are boxes of one image, converts the elements that both have.
void convert_overlap(const ConstView& source, const Shape& source_start, const View& destination,
                     const Shape& destination_start);

}  // namespace faltung::io
