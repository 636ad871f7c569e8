#include "io/value_map.hpp"

#include <cmath>
#include <span>

#include "core/element_traits.hpp"
#include "io/gaps.hpp"
#include "io/type_range.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

ElementType value_type(ElementType stored, const ValueMap& map) {
  using enum ElementType;
  for (const ElementType type : {int8, uint8, int16, uint16, int32, uint32, int64, uint64}) {
    if (is_integer(stored) && size_of(type) == size_of(stored) && map.scale == 1 &&
        range_of(stored).least + map.offset == range_of(type).least)
      return type;
  }
  const ElementType real = Scaling{map.scale, map.offset}.real_type(stored, float32);
  return is_complex(stored) ? complex_of(real) : real;
}

/// Adding or taking half of the range changes the top bit alone.
Array with_sign_traded(const Array& numbers, ElementType type) {
  const std::int64_t size = size_of(type);
  std::byte* const bytes = numbers.data();
  for (std::int64_t top = size - 1, end = numbers.size() * size; top < end; top += size)
    bytes[top] ^= std::byte{0x80};
  return {numbers.address(), type, numbers.shape(), std::make_shared<Array>(numbers)};
}

/// Rounded twice, as NumPy's readers do. Both parts of a complex number are treated alike.
template <class Real>
void scale_parts(const Array& values, const ValueMap& map) {
  const std::size_t count = values.size() * size_of(values.type()) / sizeof(Real);
  const auto scale = static_cast<Real>(map.scale);
  const auto offset = static_cast<Real>(map.offset);
  for (Real& part : std::span(reinterpret_cast<Real*>(values.data()), count)) part = part * scale + offset;
}

}  // namespace

ImageHeader with_map_applied(ImageHeader stored) {
  if (stored.map.is_identity()) return stored;
  const ElementType type = value_type(stored.type, stored.map);
  if (stored.nodata) stored.nodata = is_integer(type) ? *stored.nodata + stored.map.offset : NAN;
  if (is_integer(stored.type) && !is_integer(type)) stored.value_step = std::abs(stored.map.scale);
  stored.type = type;
  stored.map = {};
  return stored;
}

Array apply_map(const Array& numbers, const ImageHeader& stored) {
  if (stored.map.is_identity()) return numbers;
  const ElementType type = value_type(stored.type, stored.map);
  if (is_integer(type)) return with_sign_traded(numbers, type);
  Array values(type, numbers.shape());
  convert_on_host(numbers, values);
  (needs_float64(type) ? scale_parts<double> : scale_parts<float>)(values, stored.map);
  if (stored.nodata) fill_gaps(values, find_gaps(numbers, *stored.nodata), NAN);
  return values;
}

}  // namespace faltung::io
