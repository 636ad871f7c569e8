#pragma once

#include "ops/convolve/gpu/frame.hpp"
#include "transform/float/group_fft.hpp"

namespace faltung::convolution::gpu {

/// What scratch memory, with the spectrum, stays under where the kernel allows.
[[nodiscard]] std::int64_t fft_scratch_budget(const Problem& problem, const Device& device);

/// Room for a `Tally` of kernels/convolve/checks/verdict.cl.
constexpr std::int64_t tally_bytes = 20;

/// As in kernels/convolve/parts/tile_pair.cl.
struct Wave {
  Wave(std::int64_t first, std::int64_t count, const Triple& block, std::int64_t outer_rows);

  std::uint32_t first, count, depth, height, width, outer_rows;
  std::uint32_t groups = 0;
};

[[nodiscard]] ProgramSource first_pass_program(Problem problem, const floating::GroupFft& fft,
                                               const Limits& limits);

/// A pass of the fft method along y or z, between its first and last.
struct MiddlePass {
  floating::GroupFft fft;
  Axis axis;
  bool forward;
  bool inverse;
};

/// A first attempt lists what it cannot answer for in a gate, and a second does nothing unless that has an
/// entry.
enum class Attempt { only, first, second };

/// How the fft method cuts a problem into blocks and passes. The problem has no parts as planes.
struct FftPasses {
  FftPasses(const Problem& problem, const Parameters& parameters, const Device& device);

  /// The first, the middle ones in order, and the last.
  [[nodiscard]] std::vector<ProgramSource> programs(const Problem& problem, const Limits& limits) const;

  /// The blocks for one item of the batch.
  [[nodiscard]] std::int64_t count_blocks(const Problem& problem) const;

  /// Makes the waves equally large, and fit the room of so many blocks if they can.
  void fit_waves(const Problem& problem, std::int64_t blocks);

  Triple block;
  Triple step;  ///< The outputs of a block.
  /// Where a long line is folded into the rows of a block, how far apart they start. Otherwise 0.
  std::int64_t row_step = 0;
  Triple kept{};  ///< The planes and rows of a block that hold outputs.
  /// Each place has a block for each channel, or for each kernel of a bank and one that they share. Only a
  /// bank may take several waves for one place.
  std::int64_t places_per_wave = 1;
  std::int64_t blocks_per_wave = 1;  ///< Without the shared ones.
  std::int64_t band_bits = 0;        ///< Of the rows that each strip has together in scratch memory.
  bool borrows = false;              ///< See kernels/convolve/parts/wave.cl.
  Attempt attempt = Attempt::only;
  floating::GroupFft outer;  ///< Of the first and last passes.
  std::vector<MiddlePass> middle;
};

/// Whether blocks with that many outputs can borrow the rows that they share.
[[nodiscard]] bool may_borrow(const Problem& problem, const Triple& block, const Triple& step);

[[nodiscard]] std::int64_t block_bytes(const Problem& problem, const Triple& block);

/// Images whose channels share a kernel come one by one.
[[nodiscard]] std::int64_t items_of_run(const Problem& problem);

/// The outputs of a block of `length` along an axis. Zeros on both sides of a whole axis can be the same
/// ones.
[[nodiscard]] std::int64_t step_along(const Problem& problem, Axis axis, std::int64_t length);

/// The same for a line that is folded into `height` rows which start `row_step` apart, in rows.
[[nodiscard]] std::int64_t rows_of_outputs(const Problem& problem, std::int64_t height,
                                           std::int64_t row_step);

/// A real row of twice the step rides as two halves, and a complex one takes that whole length.
[[nodiscard]] inline std::int64_t row_step_of(const Problem& problem, std::int64_t width) {
  return problem.parts == Parts::real ? width : width / 2;
}

[[nodiscard]] std::vector<Recipe> fft_recipes(const Problem& given, const Device& device);

}  // namespace faltung::convolution::gpu
