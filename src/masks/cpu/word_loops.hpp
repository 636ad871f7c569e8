#pragma once

// The vector loops of the masks. Each turns runs of 64 voxels into words of bits, or counts such words.

#include "masks/cpu/reader.hpp"

namespace faltung::masks {

/// For any real type but float16. Returns whether a value gives no label.
bool truth_of_words(const std::byte* values, ElementType type, const Rules& rules, std::int64_t words,
                    BitBlock& block);

/// Adds to `changes` a bit for each element of `size` bytes that differs from the one before it.
void changes_of_words(const std::byte* values, std::int64_t size, std::int64_t words, std::uint64_t* changes);

/// The voxels that are set in both, in the prediction, in the reference, and ignored.
[[nodiscard]] std::array<std::int64_t, 4> count_words(const BitBlock& predicted, const BitBlock& actual,
                                                      std::int64_t words);

}  // namespace faltung::masks
