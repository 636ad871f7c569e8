#pragma once

#include <cstdint>
#include <vector>

#include "faltung/view.hpp"

namespace faltung {

struct Box {
  Shape start;
  Shape shape;
};

/// Cuts an array that is not empty into boxes of at most `most_elements` that follow each other in C order.
[[nodiscard]] std::vector<Box> slabs(const Shape& shape, std::int64_t most_elements);

[[nodiscard]] ConstView part_of(const ConstView& view, const Box& box);
[[nodiscard]] View part_of(const View& view, const Box& box);

}  // namespace faltung
