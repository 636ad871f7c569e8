#include "ops/convolve/cpu/line_sums.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/line_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Wide = hn::ScalableTag<T>;
template <class T>
using Single = hn::CappedTag<T, 1>;
template <class D>
constexpr std::int64_t lanes = hn::MaxLanes(D());

template <class D, class Result>
HWY_INLINE void store(D d, hn::Vec<D> sums, Result* to) {
  if constexpr (std::is_floating_point_v<Result>) {
    hn::StoreU(sums, d, to);
  } else {
    store_rounded(d, sums, to);
  }
}

template <int Vectors, class D, class T, class Result>
HWY_INLINE void sum_block(D d, const Terms<T>& terms, std::int64_t at, Result* results) {
  hn::Vec<D> sums[Vectors];
  FALTUNG_UNROLL
  for (int v = 0; v < Vectors; ++v)
    sums[v] =
        hn::MulAdd(hn::Set(d, terms.taps[0]), hn::LoadU(d, terms.runs[0] + at + v * lanes<D>), hn::Zero(d));
  for (std::int64_t term = 1; term < terms.count; ++term) {
    const auto tap = hn::Set(d, terms.taps[term]);
    const T* const run = terms.runs[term] + at;
    FALTUNG_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[v] = hn::MulAdd(tap, hn::LoadU(d, run + v * lanes<D>), sums[v]);
  }
  if constexpr (std::is_integral_v<Result> && Vectors % 4 == 0) {
    FALTUNG_UNROLL
    for (int v = 0; v < Vectors; v += 4) store_four_rounded(d, sums + v, results + v * lanes<D>);
  } else {
    FALTUNG_UNROLL
    for (int v = 0; v < Vectors; ++v) store(d, sums[v], results + v * lanes<D>);
  }
}

/// The last block overlaps the one before it.
template <int Vectors, class D, class T, class Result>
HWY_INLINE void sum_from(std::int64_t first, D d, const Terms<T>& terms, Result* results) {
  constexpr std::int64_t block = Vectors * lanes<D>;
  for (std::int64_t next = first; next < terms.width; next += block) {
    const std::int64_t at = std::min(next, terms.width - block);
    sum_block<Vectors>(d, terms, at, results + at);
  }
}

template <class T, class Result>
void sum_short(const Terms<T>& given, void* memory) {
  const Terms<T> terms = given;  // Stores cannot alias a copy.
  auto* const results = static_cast<Result*>(memory);
  constexpr std::int64_t vector = lanes<Wide<T>>;
  if (terms.width < vector) return sum_from<1>(0, Single<T>(), terms, results);
  if (terms.width < 4 * vector) return sum_from<1>(0, Wide<T>(), terms, results);
  std::int64_t at = 0;
  for (; at + 8 * vector <= terms.width; at += 8 * vector) sum_block<8>(Wide<T>(), terms, at, results + at);
  sum_from<4>(at, Wide<T>(), terms, results);
}

/// A long line is summed in pieces, whose sums are then added.
template <class T>
void sum(const Terms<T>& terms, void* results) {
  if (terms.count <= longest_sum) return sum_short<T, T>(terms, results);
  constexpr std::int64_t piece = longest_sum / 2;
  constexpr std::int64_t strip = 256;
  const T* runs[piece];
  T part[strip];
  for (std::int64_t at = 0; at < terms.width; at += strip) {
    const std::int64_t width = std::min(strip, terms.width - at);
    T* const totals = static_cast<T*>(results) + at;
    std::fill_n(totals, width, T{0});
    for (std::int64_t first = 0; first < terms.count; first += piece) {
      const std::int64_t count = std::min(piece, terms.count - first);
      for (std::int64_t term = 0; term < count; ++term) runs[term] = terms.runs[first + term] + at;
      sum_short<T, T>({runs, terms.taps + first, count, width}, part);
      for (std::int64_t index = 0; index < width; ++index) totals[index] += part[index];
    }
  }
}

constexpr int sliding_vectors = 3;

/// Adds one run to the rows from `First` to `Last`. Row r meets it with `taps[-r]`.
template <int First, int Last, class T, class Sums>
HWY_INLINE void add_run(const T* run, const T* taps, Sums& sums) {
  const Wide<T> d;
  hn::Vec<Wide<T>> samples[sliding_vectors];
  FALTUNG_UNROLL
  for (int v = 0; v < sliding_vectors; ++v) {
    samples[v] = hn::LoadU(d, run + v * lanes<Wide<T>>);
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
    FALTUNG_KEEP_IN_REGISTER(samples[v]);
#endif
  }
  FALTUNG_UNROLL
  for (int row = First; row <= Last; ++row) {
    const auto tap = hn::Set(d, taps[-row]);
    FALTUNG_UNROLL
    for (int v = 0; v < sliding_vectors; ++v) sums[row][v] = hn::MulAdd(tap, samples[v], sums[row][v]);
  }
}

template <class T>
void sum_sliding(const Terms<T>& terms, T* results, std::int64_t pitch) {
  static_assert(shared_rows == 4);
  const Wide<T> d;
  constexpr std::int64_t block = sliding_vectors * lanes<Wide<T>>;
  const auto [runs, taps, count, width] = terms;
  if (width < block) {
    for (int row = 0; row < shared_rows; ++row)
      sum<T>({runs + row, taps, count, width}, results + row * pitch);
    return;
  }
  for (std::int64_t next = 0; next < width; next += block) {
    const std::int64_t at = std::min(next, width - block);
    hn::Vec<Wide<T>> sums[shared_rows][sliding_vectors];
    FALTUNG_UNROLL
    for (int index = 0; index < shared_rows * sliding_vectors; ++index)
      sums[index / sliding_vectors][index % sliding_vectors] = hn::Zero(d);
    add_run<0, 0>(runs[0] + at, taps, sums);
    add_run<0, 1>(runs[1] + at, taps + 1, sums);
    add_run<0, 2>(runs[2] + at, taps + 2, sums);
    for (std::int64_t run = 3; run < count; ++run) add_run<0, 3>(runs[run] + at, taps + run, sums);
    add_run<1, 3>(runs[count] + at, taps + count, sums);
    add_run<2, 3>(runs[count + 1] + at, taps + count + 1, sums);
    add_run<3, 3>(runs[count + 2] + at, taps + count + 2, sums);
    FALTUNG_UNROLL
    for (int row = 0; row < shared_rows; ++row) {
      FALTUNG_UNROLL
      for (int v = 0; v < sliding_vectors; ++v)
        hn::StoreU(sums[row][v], d, results + row * pitch + at + v * lanes<Wide<T>>);
    }
  }
}

}  // namespace

LineCode<float> float_lines(ElementType rounded_type) {
  LineCode<float> code{sum<float>, sum_sliding<float>, nullptr};
  if (rounded_type == ElementType::uint8) code.sum_and_round = sum_short<float, std::uint8_t>;
  if (rounded_type == ElementType::int16) code.sum_and_round = sum_short<float, std::int16_t>;
  if (rounded_type == ElementType::uint16) code.sum_and_round = sum_short<float, std::uint16_t>;
  return code;
}

LineCode<double> double_lines() { return {sum<double>, sum_sliding<double>, nullptr}; }

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(float_lines);
HWY_EXPORT(double_lines);

template <>
LineCode<float> line_code(ElementType rounded_type) {
  return HWY_DYNAMIC_DISPATCH(float_lines)(rounded_type);
}

template <>
LineCode<double> line_code(ElementType /*rounded_type*/) {
  return HWY_DYNAMIC_DISPATCH(double_lines)();
}

}  // namespace faltung::convolution::cpu
#endif
