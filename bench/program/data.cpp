#include "program/data.hpp"

#include <algorithm>
#include <cstring>

#include "core/element_traits.hpp"
#include "memory/host_copy.hpp"

namespace faltung::bench {

Array random_image(ElementType type, const Shape& shape) {
  const double span = !is_integer(type) ? 2 : size_of(type) == 1 ? 0x1p8 : 0x1p16;
  const double low = is_unsigned_integer(type) ? 0 : -span / 2;
  const Array values(ElementType::float32, shape);
  Random random(1);
  std::generate_n(values.data<float>(), values.size(),
                  [&] { return static_cast<float>(low + span * random.uniform()); });
  return type == values.type() ? values : converted(values, type);
}

Array converted(const ConstView& source, ElementType type) {
  Array result(type, source.shape());
  convert_on_host(source, result);
  return result;
}

Array poisoned(ElementType type, const Shape& shape, std::string_view device) {
  const Array host(type, shape);
  std::memset(host.data(), 0xff, host.size() * size_of(type));
  return copy_to(host, device);
}

Triple triple_of(const Shape& shape) {
  Triple extents{1, 1, 1};
  std::copy_backward(shape.begin(), shape.end(), extents.end());
  return extents;
}

Triple place_of(std::int64_t index, const Triple& extents) {
  const std::int64_t row = index / extents[x_axis];
  return {row / extents[y_axis], row % extents[y_axis], index % extents[x_axis]};
}

std::vector<std::int64_t> window_sources(std::int64_t output, std::int64_t taps, std::int64_t extent,
                                         Boundary boundary) {
  std::vector<std::int64_t> indices(taps);
  std::int64_t index = output + taps / 2;
  for (std::int64_t& source : indices) source = convolution::fold_index(index--, extent, boundary);
  return indices;
}

}  // namespace faltung::bench
