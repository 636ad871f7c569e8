#pragma once

#include <cstdint>
#include <span>

#include "ops/convolve/cpu/box_io.hpp"

namespace faltung::convolution::cpu {

/// Rows of outputs that share their loads. That takes pieces of at least `shared_rows - 1` rows of taps.
constexpr std::int64_t shared_rows = 4;

/// Where channels have their own kernels, each tap is so many vectors in which the channels' taps alternate.
constexpr std::int64_t vectors_of_woven_tap = 2;

/// Dense rows of sums over samples that need no boundary rule. Pitches count elements.
template <class T>
struct Stencil {
  const T* taps = nullptr;
  bool is_woven = false;  ///< Only in one piece, and for `tap_pitch` channels that fit a vector.
  Triple kernel{};
  std::span<const Box> pieces;  ///< The parts of the kernel that each get a running sum.

  const T* samples = nullptr;
  std::int64_t plane_pitch = 0;
  std::int64_t row_pitch = 0;
  std::int64_t tap_pitch = 1;  ///< Between the samples under neighbouring taps of a row.

  T* sums = nullptr;
  std::int64_t sums_pitch = 0;
  std::int64_t rows = 0;
  std::int64_t width = 0;  ///< At least one vector.
};

/// The stencil loop of the best instruction set.
template <class T>
struct StencilCode {
  void (*sum)(const Stencil<T>&);
  std::int64_t lanes;
  std::int64_t block_width;  ///< Multiples of this width run fastest.
};

template <class T>
[[nodiscard]] StencilCode<T> stencil_code();

}  // namespace faltung::convolution::cpu
