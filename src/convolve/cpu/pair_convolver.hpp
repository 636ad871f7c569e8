#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "convolve/cpu/box_io.hpp"
#include "convolve/cpu/kernel_spectrum.hpp"
#include "convolve/cpu/repair.hpp"
#include "fft/cpu/block_transform.hpp"

namespace faltung::cpu {

/// The outputs of two blocks of one item. The second box may be empty.
struct Pair {
  Item item;
  std::array<Box, 2> outputs;
};

/// Takes two blocks of the input through one complex transform to the output. `T` is the problem's sum type.
template <class T>
class PairConvolver {
 public:
  /// What one thread needs.
  struct Workspace {
    Scratch<T> block;
    std::array<std::optional<Repair>, 2> repairs;  ///< For each of the pair, made when first needed.
    bool met_exceptional = false;

    [[nodiscard]] std::int64_t bytes() const;
  };

  PairConvolver(const Problem& problem, std::vector<double> taps, const BlockLayout& layout);

  [[nodiscard]] Workspace make_workspace() const { return {Scratch<T>(transform_.layout().elements()), {}}; }
  [[nodiscard]] std::int64_t bytes() const { return spectrum_.values.bytes() + transform_.twiddle_bytes(); }

  void convolve(const Pair& pair, Workspace& workspace) const;

 private:
  class Leaves;

  Problem problem_;
  std::vector<double> taps_;
  BlockTransform<T> transform_;
  KernelSpectrum<T> spectrum_;
  BoxReader reader_;
  BoxWriter writer_;
  bool screens_;
  std::vector<Triple> leaf_origins_;
};

}  // namespace faltung::cpu
