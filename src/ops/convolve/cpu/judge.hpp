#pragma once

#include <array>

#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/cpu/levels.hpp"
#include "ops/convolve/cpu/pair_block.hpp"
#include "ops/convolve/probes.hpp"

namespace faltung::convolution::cpu {

/// What one transform of a pair's samples would be worth.
enum class Verdict {
  sound,     ///< Its sums keep the rules as they are.
  dense,     ///< They do but for those under the noise floor, which should be few, and may be zeroed.
  marginal,  ///< Likewise, but zeroing could leave them too far off.
  flush,     ///< They do once those under the floor are zeroed, which may be most.
  hard,      ///< Some window may be too faint for the floor.
};

/// A pair of blocks whose samples under a ceiling are to be transformed.
template <class T>
struct Evidence {
  const PairBlock<T>& samples;
  const std::array<Box, 2>& outputs;
  T ceiling;
  const Levels& levels;
  double floor;
  double tolerance;
};

/// Judges pairs by their probes, before they are transformed.
class Judge {
 public:
  /// Without taps it finds no pair sound.
  Judge(const Problem& problem, Taps taps) : problem_(problem), probes_(problem, taps) {}

  /// It does not answer for windows that hold a NaN or an infinity.
  template <class T>
  [[nodiscard]] Verdict operator()(const Evidence<T>& evidence) const;

 private:
  using Lines = std::array<ProbeLine, 3>;

  [[nodiscard]] Lines lines_of(const Box& outputs) const;

  template <class T>
  [[nodiscard]] bool probes_reach(const Evidence<T>& evidence, int part, const Lines& lines,
                                  double level) const;

  Problem problem_;
  Probes probes_;
};

}  // namespace faltung::convolution::cpu
