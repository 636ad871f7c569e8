// The inner loop of the direct gradient. The sums of a patch of taps stay in registers while a tile goes by,
// and each vector of samples is loaded once for all the rows of weights that it meets.

#include "ops/convolve/gradient/products.hpp"

#include <algorithm>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/gradient/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::gradient::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int patch_height = 3;
constexpr int patch_width = 4;

template <class T>
constexpr std::int64_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

/// One row of samples meets the patch's rows from `first` up to `last`, each with its own row of weights.
template <int Width, class T, class V>
HWY_INLINE void add_row(V* sums, const T* samples, const T* weights, std::int64_t width, std::int64_t first,
                        std::int64_t last) {
  const hn::ScalableTag<T> d;
  for (std::int64_t x = 0; x + lanes<T> <= width; x += lanes<T>) {
    V own[patch_height];
    FALTUNG_UNROLL for (int row = 0; row < patch_height; ++row) {
      own[row] = row >= first && row < last ? hn::LoadU(d, weights + x - (row - first) * width) : hn::Zero(d);
    }
    FALTUNG_UNROLL for (int tap = 0; tap < Width; ++tap) {
      V sample = hn::LoadU(d, samples + x + tap);
      FALTUNG_KEEP_IN_REGISTER(sample);
      FALTUNG_UNROLL for (int row = 0; row < patch_height; ++row) {
        V& sum = sums[row * Width + tap];
        if (row >= first && row < last) sum = hn::MulAdd(own[row], sample, sum);
      }
    }
  }
}

/// For the columns that fill whole vectors.
template <int Width, class T>
void add_patch(const TilePair<T>& tile, std::int64_t top, std::int64_t left, double* totals) {
  const hn::ScalableTag<T> d;
  const std::int64_t height = std::min<std::int64_t>(tile.taps_down - top, patch_height);
  hn::Vec<decltype(d)> sums[patch_height * Width];
  FALTUNG_UNROLL for (auto& sum : sums) sum = hn::Zero(d);
  for (std::int64_t y = 0; y < tile.height + height - 1; ++y) {
    const std::int64_t first = std::max<std::int64_t>(y - tile.height + 1, 0);
    const std::int64_t last = std::min(y + 1, height);
    const T* samples = tile.samples + (top + y) * tile.sample_pitch() + left;
    const T* weights = tile.weights + (y - first) * tile.width;
    if (last - first == patch_height) {
      add_row<Width>(sums, samples, weights, tile.width, 0, patch_height);
    } else {
      add_row<Width>(sums, samples, weights, tile.width, first, last);
    }
  }
  FALTUNG_UNROLL for (int index = 0; index < patch_height * Width; ++index) {
    if (index / Width >= height) continue;
    totals[(top + index / Width) * tile.taps_across + left + index % Width] +=
        hn::GetLane(hn::SumOfLanes(d, sums[index]));
  }
}

template <class T>
void add_last_columns(const TilePair<T>& tile, double* totals) {
  for (std::int64_t y = 0; y < tile.height; ++y) {
    for (std::int64_t x = tile.width / lanes<T> * lanes<T>; x < tile.width; ++x) {
      const double weight = tile.weights[y * tile.width + x];
      for (std::int64_t row = 0; row < tile.taps_down; ++row) {
        const T* samples = tile.samples + (y + row) * tile.sample_pitch() + x;
        double* own = totals + row * tile.taps_across;
        for (std::int64_t tap = 0; tap < tile.taps_across; ++tap) own[tap] += weight * samples[tap];
      }
    }
  }
}

template <class T>
void add_tile(const TilePair<T>& tile, double* totals) {
  constexpr decltype(&add_patch<1, T>) by_width[]{add_patch<1, T>, add_patch<2, T>, add_patch<3, T>,
                                                  add_patch<patch_width, T>};
  for (std::int64_t top = 0; top < tile.taps_down; top += patch_height) {
    for (std::int64_t left = 0; left < tile.taps_across; left += patch_width)
      by_width[std::min<std::int64_t>(tile.taps_across - left, patch_width) - 1](tile, top, left, totals);
  }
  add_last_columns(tile, totals);
}

}  // namespace

void add_floats(const TilePair<float>& tile, double* sums) { add_tile(tile, sums); }
void add_doubles(const TilePair<double>& tile, double* sums) { add_tile(tile, sums); }

}  // namespace faltung::convolution::gradient::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::gradient {

HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);

void add_products(const TilePair<float>& tile, double* sums) { HWY_DYNAMIC_DISPATCH(add_floats)(tile, sums); }

void add_products(const TilePair<double>& tile, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(tile, sums);
}

}  // namespace faltung::convolution::gradient
#endif
