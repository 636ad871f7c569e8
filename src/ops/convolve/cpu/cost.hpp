#pragma once

// What the CPU methods are expected to cost. Problems are in the order of their `Orientation`.

#include <cstdint>

#include "ops/convolve/problem.hpp"
#include "runtime/device.hpp"
#include "transform/float/cpu/block_layout.hpp"

namespace faltung::convolution::cpu {

/// One thread's time for one item of the batch.
[[nodiscard]] double direct_seconds(const Problem& problem, const Device& device);
[[nodiscard]] double fft_seconds(const Problem& problem, const floating::BlockLayout& layout,
                                 const Device& device);
/// In one pass, by tiles that load `samples`.
[[nodiscard]] double separable_seconds(const Problem& problem, const Triple& tile, const Triple& samples,
                                       const Device& device);

/// Whether every kernel's spectrum is kept from run to run. If not, each thread derives the one it needs.
[[nodiscard]] bool keeps_spectra(const Problem& problem, const floating::BlockLayout& layout);

/// To derive one kernel's spectrum and bounds.
[[nodiscard]] double spectrum_seconds(const Problem& problem, const floating::BlockLayout& layout,
                                      const Device& device);

/// One thread's seconds for the steps between which a hard pair of blocks chooses.
struct HardCosts {
  double direct_output = 0;
  double lone_output = 0;  ///< A scalar sum.
  double band = 0;
  double bright_sample = 0;  ///< All its products.
  double leaf_search = 0;    ///< For bright samples.
  double gap_window = 0;
};

[[nodiscard]] HardCosts hard_costs(const Problem& problem, const floating::BlockLayout& layout,
                                   const Device& device);

/// To interpolate one output by itself.
[[nodiscard]] double gap_window_seconds(const Problem& problem, const Device& device);

/// For each output, to part values from weights and to divide their sums.
constexpr double division_seconds = 1.5e-9;

/// The time for the whole batch on all threads, where an item is `item_jobs` jobs and `item_seconds` long.
[[nodiscard]] double elapsed_seconds(const Problem& problem, const Device& device, std::int64_t item_jobs,
                                     double item_seconds);

/// Ranks the lengths of a block along one axis, of which `lanes` are transformed in registers.
[[nodiscard]] double axis_work(std::int64_t length, std::int64_t lanes);

}  // namespace faltung::convolution::cpu
