#include "core/slabs.hpp"

#include <algorithm>
#include <numeric>

#include "core/layout.hpp"

namespace faltung {

std::vector<Box> slabs(const Shape& shape, std::int64_t most_elements) {
  Shape step(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; most_elements /= shape[axis]) {
    step[axis] = std::clamp<std::int64_t>(most_elements, 1, shape[axis]);
  }
  std::vector<Box> boxes;
  for (Shape start(shape.size());;) {
    boxes.push_back({start, step});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      boxes.back().shape[axis] = std::min(step[axis], shape[axis] - start[axis]);
    }
    for (std::size_t axis = shape.size();; start[axis] = 0) {
      if (axis-- == 0) return boxes;
      start[axis] += step[axis];
      if (start[axis] < shape[axis]) break;
    }
  }
}

ConstView part_of(const ConstView& view, const Box& box) {
  const std::int64_t offset =
      std::inner_product(box.start.begin(), box.start.end(), view.strides().begin(), std::int64_t{0});
  return {advanced(view.address(), offset), view.type(), box.shape, view.strides()};
}

View part_of(const View& view, const Box& box) {
  return {part_of(static_cast<const ConstView&>(view), box).address(), view.type(), box.shape,
          view.strides()};
}

}  // namespace faltung
