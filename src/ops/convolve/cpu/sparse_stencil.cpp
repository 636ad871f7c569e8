// The inner loop of the direct method where zero taps lie outside the window, so that what is under them is
// never read.

#include "ops/convolve/cpu/sparse_stencil.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/sparse_stencil.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Term {
  std::int64_t offset;
  T tap;
};

template <class T>
std::vector<Term<T>> terms_of(const Stencil<T>& stencil) {
  std::vector<Term<T>> terms;
  terms.reserve(volume(stencil.kernel));
  const T* tap = stencil.taps;
  for (std::int64_t z = 0; z < stencil.kernel[z_axis]; ++z) {
    for (std::int64_t y = 0; y < stencil.kernel[y_axis]; ++y) {
      const std::int64_t row = z * stencil.plane_pitch + y * stencil.row_pitch;
      for (std::int64_t x = 0; x < stencil.kernel[x_axis]; ++x, ++tap) {
        if (*tap != 0) terms.push_back({row + x * stencil.tap_pitch, *tap});
      }
    }
  }
  return terms;
}

template <int Vectors, class T>
HWY_INLINE void sum_block(const std::vector<Term<T>>& terms, const T* samples, T* sums) {
  const hn::ScalableTag<T> d;
  constexpr std::int64_t lanes = hn::MaxLanes(d);
  hn::Vec<decltype(d)> block[Vectors];
  FALTUNG_UNROLL for (auto& sum : block) sum = hn::Zero(d);
  for (const auto& [offset, tap] : terms) {
    FALTUNG_UNROLL for (int index = 0; index < Vectors; ++index) {
      block[index] =
          hn::MulAdd(hn::Set(d, tap), hn::LoadU(d, samples + offset + index * lanes), block[index]);
    }
  }
  FALTUNG_UNROLL for (int index = 0; index < Vectors; ++index)
      hn::StoreU(block[index], d, sums + index * lanes);
}

/// The last vector of a row overlaps the one before it.
template <class T>
void sum(const Stencil<T>& stencil) {
  constexpr int vectors = 8;
  constexpr std::int64_t lanes = hn::MaxLanes(hn::ScalableTag<T>());
  const std::vector<Term<T>> terms = terms_of(stencil);
  for (std::int64_t y = 0; y < stencil.rows; ++y) {
    const T* const samples = stencil.samples + y * stencil.row_pitch;
    T* const sums = stencil.sums + y * stencil.sums_pitch;
    std::int64_t x = 0;
    for (; x + vectors * lanes <= stencil.width; x += vectors * lanes)
      sum_block<vectors>(terms, samples + x, sums + x);
    for (; x < stencil.width; x += lanes) {
      const std::int64_t start = std::min(x, stencil.width - lanes);
      sum_block<1>(terms, samples + start, sums + start);
    }
  }
}

}  // namespace

void sum_sparse_floats(const Stencil<float>& stencil) { sum(stencil); }
void sum_sparse_doubles(const Stencil<double>& stencil) { sum(stencil); }

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(sum_sparse_floats);
HWY_EXPORT(sum_sparse_doubles);

void sum_sparse(const Stencil<float>& stencil) { HWY_DYNAMIC_DISPATCH(sum_sparse_floats)(stencil); }
void sum_sparse(const Stencil<double>& stencil) { HWY_DYNAMIC_DISPATCH(sum_sparse_doubles)(stencil); }

}  // namespace faltung::convolution::cpu
#endif
