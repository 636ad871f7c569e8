#include "memory/cpu/row_scaler.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "memory/cpu/row_scaler.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `parts` is 2 for complex numbers, whose imaginary parts take no offset.
template <class Real>
void scale_reals(Real* values, std::int64_t count, int parts, const Scaling& scaling) {
  const auto scale = static_cast<Real>(scaling.scale);
  const auto offset = static_cast<Real>(scaling.offset);
  const hn::ScalableTag<Real> d;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(d));
  std::int64_t index = 0;
  // Elsewhere MulAdd rounds twice.
  if constexpr (HWY_NATIVE_FMA && lanes > 1) {
    const auto offsets = hn::OddEven(hn::Set(d, parts == 2 ? 0 : offset), hn::Set(d, offset));
    for (; index + lanes <= count * parts; index += lanes) {
      hn::StoreU(hn::MulAdd(hn::LoadU(d, values + index), hn::Set(d, scale), offsets), d, values + index);
    }
  }
  for (; index < count * parts; ++index) {
    values[index] = std::fma(values[index], scale, parts == 2 && index % 2 == 1 ? 0 : offset);
  }
}

}  // namespace

void scale_in_place(std::byte* values, ElementType type, std::int64_t count, const Scaling& scaling) {
  const int parts = is_complex(type) ? 2 : 1;
  if (needs_float64(type)) return scale_reals(reinterpret_cast<double*>(values), count, parts, scaling);
  scale_reals(reinterpret_cast<float*>(values), count, parts, scaling);
}

}  // namespace faltung::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung {
namespace {

ElementType buffered_type(ElementType from, ElementType to, const Scaling& scaling) {
  if (scaling.is_identity()) return to;
  const ElementType real = scaling.real_type(from, to);
  return is_complex(to) ? complex_of(real) : real;
}

}  // namespace

HWY_EXPORT(scale_in_place);

RowScaler::RowScaler(ElementType from, ElementType to, const Scaling& scaling)
    : scaling_(scaling),
      buffered_(buffered_type(from, to, scaling)),
      load_(from, buffered_),
      store_(buffered_, to) {}

void RowScaler::operator()(const std::byte* from, std::int64_t from_stride, std::byte* to,
                           std::int64_t to_stride, std::int64_t count) const {
  if (scaling_.is_identity()) return load_(from, from_stride, to, to_stride, count);
  alignas(64) std::array<std::byte, 4096> buffer;
  const std::int64_t size = size_of(buffered_);
  const std::int64_t step = std::ssize(buffer) / size;
  for (std::int64_t done = 0; done < count; done += step) {
    const std::int64_t part = std::min(step, count - done);
    load_(from + done * from_stride, from_stride, buffer.data(), size, part);
    HWY_DYNAMIC_DISPATCH(scale_in_place)(buffer.data(), buffered_, part, scaling_);
    store_(buffer.data(), size, to + done * to_stride, to_stride, part);
  }
}

}  // namespace faltung
#endif
