#pragma once

#include "convolve/solver.hpp"
#include "fft/cpu/block_transform.hpp"
#include "runtime/cpu/scratch.hpp"

namespace faltung::cpu {

/// What to multiply a block's spectrum by, so that its element i becomes the sum of taps[j] * block[i + j].
template <class T>
struct KernelSpectrum {
  KernelSpectrum(const BlockTransform<T>& transform, const Triple& kernel, Taps taps);

  Scratch<T> values;
  /// The power of two that the sums still need. It is 1 unless the taps are huge or tiny.
  double scale = 1;
};

}  // namespace faltung::cpu
