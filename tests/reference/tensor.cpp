#include "reference/tensor.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace faltung::reference {
namespace {

/// IEEE binary16.
class Half {
 public:
  Half() = default;

  explicit Half(double value) : bits_(magnitude_bits(std::abs(value)) | (std::signbit(value) ? 0x8000 : 0)) {}

  explicit operator double() const {
    const int exponent = (bits_ >> 10) & 31;
    const int fraction = bits_ & 1023;
    double magnitude = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits_ & 0x8000) != 0 ? -magnitude : magnitude;
  }

 private:
  static int magnitude_bits(double magnitude) {
    if (std::isnan(magnitude)) return 0x7e00;
    if (magnitude >= 65520) return 0x7c00;
    const int exponent = std::max(std::ilogb(magnitude), -14);
    return (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  }

  std::uint16_t bits_ = 0;
};

template <class Visitor>
auto with_element(ElementType type, Visitor visit) {
  switch (type) {
    // clang-format off
    case ElementType::boolean: return visit(bool{});
    case ElementType::int8: return visit(std::int8_t{});
    case ElementType::uint8: return visit(std::uint8_t{});
    case ElementType::int16: return visit(std::int16_t{});
    case ElementType::uint16: return visit(std::uint16_t{});
    case ElementType::int32: return visit(std::int32_t{});
    case ElementType::uint32: return visit(std::uint32_t{});
    case ElementType::int64: return visit(std::int64_t{});
    case ElementType::uint64: return visit(std::uint64_t{});
    case ElementType::float16: return visit(Half{});
    case ElementType::float32: return visit(float{});
    case ElementType::float64: return visit(double{});
    default: throw std::invalid_argument("the reference takes real types only");
      // clang-format on
  }
}

template <class T>
T nearest(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    return static_cast<T>(std::clamp<long double>(std::nearbyint(value), Limits::min(), Limits::max()));
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace

std::vector<std::int64_t> offsets_of(const Shape& shape, const Strides& strides) {
  std::vector<std::int64_t> offsets{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> finer;
    finer.reserve(offsets.size() * shape[axis]);
    for (const std::int64_t offset : offsets) {
      for (std::int64_t index = 0; index < shape[axis]; ++index)
        finer.push_back(offset + index * strides[axis]);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

Tensor tensor_of(const ConstView& view) {
  Tensor tensor{view.shape(), {}};
  const std::byte* first = view.data();
  with_element(view.type(), [&](auto element) {
    for (const std::int64_t offset : offsets_of(view.shape(), view.strides())) {
      std::memcpy(&element, first + offset, sizeof element);
      tensor.values.push_back(static_cast<double>(element));
    }
  });
  return tensor;
}

Array array_of(const Tensor& tensor, ElementType type) {
  Array array(type, tensor.shape);
  if (array.size() != std::ssize(tensor.values))
    throw std::invalid_argument("the values do not fill the shape");
  with_element(type, [&]<class T>(T) {
    std::transform(tensor.values.begin(), tensor.values.end(), reinterpret_cast<T*>(array.data()),
                   nearest<T>);
  });
  return array;
}

double nearest_value(double value, ElementType type) {
  return with_element(type, [&]<class T>(T) { return static_cast<double>(nearest<T>(value)); });
}

}  // namespace faltung::reference
