#include "io/box.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {

void for_each_index(const Shape& shape, const std::function<void(const Shape&)>& visit) {
  Shape index(shape.size(), 0);
  for (std::int64_t left = element_count(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
}

void for_each_piece(const Shape& shape, ElementType type,
                    const std::function<void(const Shape&, const Shape&)>& visit) {
  if (element_count(shape) == 0) return;
  for (const Box& piece : slabs(shape, power_of_two(22) / size_of(type))) visit(piece.start, piece.shape);
}

void for_each_run(const Shape& shape, ElementType type, const Shape& start, const Shape& extents,
                  const std::function<void(std::int64_t, std::int64_t)>& visit) {
  const Strides strides = dense_strides(shape, type);
  const std::int64_t first = std::inner_product(start.begin(), start.end(), strides.begin(), std::int64_t{0});
  Shape runs = extents;
  std::int64_t bytes = size_of(type);
  for (; !runs.empty() && bytes == strides[runs.size() - 1]; runs.pop_back()) bytes *= runs.back();
  for_each_index(runs, [&](const Shape& run) {
    visit(std::inner_product(run.begin(), run.end(), strides.begin(), first), bytes);
  });
}

void convert_overlap(const ConstView& source, const Shape& source_start, const View& destination,
                     const Shape& destination_start) {
  Shape in_source(source.rank());
  Shape in_destination(source.rank());
  Shape extents(source.rank());
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    const std::int64_t first = std::max(source_start[axis], destination_start[axis]);
    in_source[axis] = first - source_start[axis];
    in_destination[axis] = first - destination_start[axis];
    extents[axis] =
        std::min(source.shape()[axis] - in_source[axis], destination.shape()[axis] - in_destination[axis]);
    if (extents[axis] <= 0) return;
  }
  convert_on_host(part_of(source, {in_source, extents}), part_of(destination, {in_destination, extents}));
}

}  // namespace faltung::io
