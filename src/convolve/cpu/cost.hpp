#pragma once

// What the CPU methods are expected to cost. Problems are in the order of their `Orientation`.

#include <cstdint>

#include "convolve/problem.hpp"
#include "fft/cpu/block_layout.hpp"
#include "runtime/device.hpp"

namespace faltung::cpu {

/// One thread's time for one item of the batch.
[[nodiscard]] double direct_seconds(const Problem& problem, const Device& device);
[[nodiscard]] double fft_seconds(const Problem& problem, const BlockLayout& layout, const Device& device);

/// The time for the whole batch on all threads, where an item is `item_jobs` jobs and `item_seconds` long.
[[nodiscard]] double elapsed_seconds(const Problem& problem, const Device& device, std::int64_t item_jobs,
                                     double item_seconds);

/// Ranks the lengths of a block along one axis, of which `lanes` are transformed in registers.
[[nodiscard]] double axis_work(std::int64_t length, std::int64_t lanes);

}  // namespace faltung::cpu
