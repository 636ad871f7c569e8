#pragma once

#include <cstdint>
#include <vector>

#include "faltung/array.hpp"

namespace faltung::reference {

/// Real values in C order.
struct Tensor {
  Shape shape;
  std::vector<double> values;
};

/// The sum of index times stride for each index of `shape`, in C order.
[[nodiscard]] std::vector<std::int64_t> offsets_of(const Shape& shape, const Strides& strides);

/// The elements of a view of host memory, of any real type, strides and alignment.
[[nodiscard]] Tensor tensor_of(const ConstView& view);

/// A host array of the nearest values of a real type. Integers saturate, and NaN becomes 0.
[[nodiscard]] Array array_of(const Tensor& tensor, ElementType type = ElementType::float32);

/// The value that `array_of` stores.
[[nodiscard]] double nearest_value(double value, ElementType type);

}  // namespace faltung::reference
