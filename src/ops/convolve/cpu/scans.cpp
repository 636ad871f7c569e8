#include "ops/convolve/cpu/scans.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/scans.cpp"
#include <hwy/foreach_target.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

template <class T>
struct Gathered {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  /// Magnitudes are ordered as their bits are. Integers compare faster, where vectors can take their maximum.
  using Keys = std::conditional_t<std::is_same_v<T, float>, hn::RebindToUnsigned<D>, D>;
  using Key = hn::Vec<Keys>;

  HWY_INLINE Gathered() : peak(hn::Zero(Keys())), least(last_if_zero(peak)), squares(hn::Zero(D())) {}

  HWY_INLINE explicit Gathered(V samples)
      : peak(hn::BitCast(Keys(), hn::Abs(samples))),
        least(last_if_zero(peak)),
        squares(hn::Mul(samples, samples)) {}

  HWY_INLINE void add(V magnitudes, V scaled) {
    const Key keys = hn::BitCast(Keys(), magnitudes);
    peak = hn::Max(peak, keys);
    least = hn::Min(least, last_if_zero(keys));
    squares = hn::MulAdd(scaled, scaled, squares);
  }

  HWY_INLINE void add(V samples) { add(hn::Abs(samples), samples); }

  HWY_INLINE void merge(const Gathered& other) {
    peak = hn::Max(peak, other.peak);
    least = hn::Min(least, other.least);
    squares = hn::Add(squares, other.squares);
  }

  [[nodiscard]] HWY_INLINE Scan result() const {
    auto lowest = hn::GetLane(hn::MinOfLanes(Keys(), least));
    if constexpr (std::is_same_v<T, float>) ++lowest;
    return {std::bit_cast<T>(hn::GetLane(hn::MaxOfLanes(Keys(), peak))),
            lowest == 0 ? std::numeric_limits<T>::infinity() : std::bit_cast<T>(lowest), sum_of(squares)};
  }

  static HWY_INLINE Key last_if_zero(Key keys) {
    if constexpr (std::is_same_v<T, float>) {
      return hn::Sub(keys, hn::Set(Keys(), 1));
    } else {
      return hn::IfThenElse(hn::Eq(keys, hn::Zero(D())), hn::Inf(D()), keys);
    }
  }

  Key peak, least;
  V squares;
};

template <class T>
HWY_INLINE void copy_and_add(const T* from, T* to, T scale, Gathered<T>& gathered) {
  const hn::ScalableTag<T> d;
  const auto values = load_as<T>(from);
  hn::StoreU(values, d, to);
  gathered.add(hn::Abs(values), hn::Mul(values, hn::Set(d, scale)));
}

template <class T>
Scan scan(const T* samples, std::int64_t count) {
  constexpr std::int64_t lanes = lanes_of<T>;
  Gathered<T> gathered;
  const T* const end = samples + count;
  for (; end - samples >= 4 * lanes; samples += 4 * lanes) {
    // Four vectors share each step of the running results, whose latency would set the pace.
    Gathered<T> four(load_as<T>(samples));
    FALTUNG_UNROLL for (int turn = 1; turn < 4; ++turn) four.add(load_as<T>(samples + turn * lanes));
    gathered.merge(four);
  }
  for (; samples != end; samples += lanes) gathered.add(load_as<T>(samples));
  return gathered.result();
}

template <class T>
Scan scan_copying(const Grid& from, T* to, const Triple& extent, T scale) {
  constexpr std::int64_t lanes = lanes_of<T>;
  const auto [depth, height, width] = extent;
  const std::int64_t pitch = from.strides[y_axis];
  const std::int64_t row_bytes = width * std::int64_t{sizeof(T)};
  // The hardware does not foresee the jump from one short row to the next.
  const std::int64_t ahead = height == 1 ? prefetch_bytes : (1 + prefetch_bytes / row_bytes) * pitch;
  Gathered<T> even;
  Gathered<T> odd;
  for (std::int64_t z = 0; z < depth; ++z) {
    for (std::int64_t y = 0; y < height; ++y, to += width) {
      const T* const row = reinterpret_cast<const T*>(from.from({z, y, 0}).data);
      std::int64_t x = 0;
      for (; x + 2 * lanes <= width; x += 2 * lanes) {
        __builtin_prefetch(reinterpret_cast<const std::byte*>(row + x) + ahead);
        copy_and_add(row + x, to + x, scale, even);
        copy_and_add(row + x + lanes, to + x + lanes, scale, odd);
      }
      __builtin_prefetch(reinterpret_cast<const std::byte*>(row + width - 1) + ahead);
      if (x < width) copy_and_add(row + x, to + x, scale, even);
    }
  }
  even.merge(odd);
  return even.result();
}

template <class T>
Scan scan_under(const T* samples, std::int64_t count, T ceiling, T scale) {
  const hn::ScalableTag<T> d;
  Gathered<T> gathered;
  auto is_number = hn::FirstN(d, lanes_of<T>);
  auto is_infinite = hn::FirstN(d, 0);
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto magnitudes = hn::Abs(load_as<T>(samples + index));
    is_number = hn::And(is_number, hn::Eq(magnitudes, magnitudes));
    is_infinite = hn::Or(is_infinite, hn::Eq(magnitudes, hn::Inf(d)));
    const auto kept = hn::IfThenElseZero(hn::Lt(magnitudes, hn::Set(d, ceiling)), magnitudes);
    gathered.add(kept, hn::Mul(kept, hn::Set(d, scale)));
  }
  Scan result = gathered.result();
  result.has_nan = !hn::AllTrue(d, is_number);
  result.has_infinity = !hn::AllFalse(d, is_infinite);
  return result;
}

template <class T>
void find_between(const T* samples, std::int64_t count, T least, T most, std::vector<std::int64_t>& found) {
  const hn::ScalableTag<T> d;
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto magnitudes = hn::Abs(load_as<T>(samples + index));
    append_lanes(d, hn::And(hn::Ge(magnitudes, hn::Set(d, least)), hn::Le(magnitudes, hn::Set(d, most))),
                 index, found);
  }
}

template <class T>
void find_under(const T* samples, std::int64_t first, std::int64_t count, T floor,
                std::vector<std::int64_t>& found) {
  const hn::ScalableTag<T> d;
  const std::int64_t last = first + (count - 1) / lanes_of<T> * lanes_of<T>;
  const auto floors = hn::Set(d, floor);
  const auto is_last_under =
      hn::And(hn::Lt(hn::Abs(load_as<T>(samples + last)), floors), hn::FirstN(d, first + count - last));
  auto is_any_under = is_last_under;
#pragma GCC unroll 4
  for (std::int64_t index = first; index < last; index += lanes_of<T>) {
    is_any_under = hn::Or(is_any_under, hn::Lt(hn::Abs(load_as<T>(samples + index)), floors));
  }
  if (hn::AllFalse(d, is_any_under)) return;
  for (std::int64_t index = first; index < last; index += lanes_of<T>) {
    append_lanes(d, hn::Lt(hn::Abs(load_as<T>(samples + index)), floors), index, found);
  }
  append_lanes(d, is_last_under, last, found);
}

template <class T>
std::int64_t count_nan(const T* samples, std::int64_t count) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> integers;
  const std::int64_t whole = count / lanes_of<T> * lanes_of<T>;
  auto numbers = hn::Zero(integers);
#pragma GCC unroll 4
  for (std::int64_t index = 0; index < whole; index += lanes_of<T>) {
    const auto values = load_as<T>(samples + index);
    numbers = hn::Sub(numbers, hn::BitCast(integers, hn::VecFromMask(d, hn::Eq(values, values))));
  }
  std::int64_t missing = whole - sum_of(numbers);
  for (std::int64_t index = whole; index < count; ++index) missing += std::isnan(samples[index]) ? 1 : 0;
  return missing;
}

template <class T>
void find_nan(const T* samples, std::int64_t first, std::int64_t count, std::vector<std::int64_t>& found) {
  const hn::ScalableTag<T> d;
  for (std::int64_t index = first; index < first + count; index += lanes_of<T>) {
    append_lanes(d, hn::IsNaN(load_as<T>(samples + index)), index, found);
  }
  while (!found.empty() && found.back() >= first + count) found.pop_back();
}

template <class T>
constexpr ScanCode<T> code{scan<T>,       scan_copying<T>, scan_under<T>, find_between<T>,
                           find_under<T>, count_nan<T>,    find_nan<T>};

}  // namespace

std::tuple<const ScanCode<float>&, const ScanCode<double>&> scan_codes() {
  return {code<float>, code<double>};
}

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(scan_codes);

template <class T>
const ScanCode<T>& scan_code() {
  return std::get<const ScanCode<T>&>(HWY_DYNAMIC_DISPATCH(scan_codes)());
}

template const ScanCode<float>& scan_code();
template const ScanCode<double>& scan_code();

}  // namespace faltung::convolution::cpu
#endif
