#include "memory/cpu/row_converter.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "memory/cpu/element.hpp"

namespace faltung {
namespace {

template <class From, class To>
void convert_strided(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                     std::int64_t count) {
#pragma GCC unroll 2
  for (std::int64_t index = 0; index < count; ++index) {
    From value;
    std::memcpy(&value, from + index * from_stride, sizeof value);
    const To result = converted<To>(value);
    std::memcpy(to + index * to_stride, &result, sizeof result);
  }
}

RowConverter::Strided strided_converter(ElementType from, ElementType to) {
  return with_element(from, [&]<class From>(From) {
    return with_element(to, [&]<class To>(To) -> RowConverter::Strided {
      if constexpr (is_complex_number<From> && !is_complex_number<To>) {
        reject("cannot convert {} to {}, which has no imaginary part; ask for a complex type", name_of(from),
               name_of(to));
      } else {
        return convert_strided<From, To>;
      }
    });
  });
}

}  // namespace

RowConverter::RowConverter(ElementType from, ElementType to)
    : from_size_(size_of(from)),
      to_size_(size_of(to)),
      strided_(strided_converter(from, to)),
      dense_(vector_converter(from, to)),
      scatter_(dense_ != nullptr && from != to && to_size_ <= 4 ? strided_converter(to, to) : nullptr) {}

void RowConverter::operator()(const void* from, std::int64_t from_stride, void* to, std::int64_t to_stride,
                              std::int64_t count) const {
  const auto* source = static_cast<const std::byte*>(from);
  auto* destination = static_cast<std::byte*>(to);
  std::int64_t done = 0;
  if (dense_ != nullptr && from_stride == from_size_ && to_stride == to_size_) {
    done = dense_(source, destination, count);
  } else if (scatter_ != nullptr && from_stride == from_size_) {
    constexpr std::int64_t step = 256;
    std::array<std::byte, 4 * step> buffer;
    while (const auto part =
               dense_(source + done * from_stride, buffer.data(), std::min(step, count - done))) {
      scatter_(buffer.data(), to_size_, destination + done * to_stride, to_stride, part);
      done += part;
    }
  }
  if (done == count) return;
  strided_(source + done * from_stride, from_stride, destination + done * to_stride, to_stride, count - done);
}

}  // namespace faltung
