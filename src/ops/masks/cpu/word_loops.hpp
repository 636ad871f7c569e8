#pragma once

// The vector loops of the masks. Each turns runs of 64 voxels into words of bits, or counts such words.

#include "ops/masks/cpu/reader.hpp"

namespace faltung::masks::cpu {

/// For any real type but float16. Returns whether a value gives no label.
bool truth_of_words(const std::byte* values, ElementType type, const Rules& rules, std::int64_t words,
                    BitBlock& block);

/// Adds to `changes` a bit for each element of `size` bytes that differs from the one before it, in either of
/// two lines. They are read side by side, since memory serves two streams faster than one.
void changes_of_words(const std::byte* first, const std::byte* second, std::int64_t size, std::int64_t words,
                      std::uint64_t* changes);

/// Writes `first` plus the place of each set bit, and returns how many there are. It may write 7 entries
/// more.
std::size_t list_bits(std::span<const std::uint64_t> words, std::int32_t first, std::int32_t* places);

/// The voxels that are set in both, in the prediction, in the reference, and ignored.
[[nodiscard]] std::array<std::int64_t, 4> count_words(const BitBlock& predicted, const BitBlock& actual,
                                                      std::int64_t words);

}  // namespace faltung::masks::cpu
