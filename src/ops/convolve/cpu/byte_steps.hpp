#pragma once

// The vector loops that sum 8-bit samples exactly, in 16 bits.

#include <cstdint>
#include <span>

#include "faltung/element_type.hpp"

namespace faltung::convolution::cpu {

struct WholeTerm {
  std::int64_t offset = 0;  ///< From an output's place to its sample, in elements.
  std::int16_t tap = 0;
};

/// A row of sums. They may wrap round on the way, and end up in the 65,536 numbers around `centre`.
struct WholeRow {
  const void* samples = nullptr;
  std::span<const WholeTerm> terms;
  std::int64_t width = 0;  ///< At least one block.
  std::int16_t centre = 0;
  float gain = 1;
  const std::int16_t* start = nullptr;  ///< Sums to add the terms to, if any. They are not the results.
};

using WholeSum = void (*)(const WholeRow&, void* results);

/// No instruction set has a longer block.
constexpr std::int64_t longest_whole_block = 256;

/// The loop from uint8 or int16 samples to results of a type, or null. Unless it `scales` the sums by the
/// gain, they are stored as int16.
[[nodiscard]] WholeSum whole_sum(ElementType samples, ElementType results, bool scales);

}  // namespace faltung::convolution::cpu
