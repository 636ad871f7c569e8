#pragma once

// The steps of a convolution, each for one thread. Residues run from 0 to the modulus inclusive, so that
// negating one takes a single subtraction.

#include <cstdint>

#include "transform/field/nussbaumer/split.hpp"

namespace faltung::field::nussbaumer {

/// The most words in a vector. Addresses are aligned to so many.
constexpr std::int64_t widest_vector = 16;
/// Products of up to 2^this terms are not split further.
constexpr int cpu_schoolbook_bits = 4;

/// Polynomials modulo z^ring + 1. Both `count` and `ring` are powers of two.
struct Polynomials {
  std::uint32_t* first = nullptr;
  std::int64_t pitch = 0;  ///< In words.
  std::int64_t count = 0;
  std::int64_t ring = 0;

  [[nodiscard]] std::uint32_t* operator[](std::int64_t index) const { return first + index * pitch; }

  /// Every `step`th from `begin` on, `taken` in all.
  [[nodiscard]] Polynomials slice(std::int64_t begin, std::int64_t taken, std::int64_t step = 1) const {
    return {(*this)[begin], pitch * step, taken, ring};
  }
};

/// What each of the steps below needs at most.
[[nodiscard]] std::int64_t scratch_words(std::int64_t ring);

/// The remaining levels of a block whose root is z^root. A whole transform is a block with root 0.
void forward(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch);
/// The reverse, times the count.
void inverse(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch);

/// Replaces each of `a` with its product with that of `b`, over 2^halvings. Their count and their ring are at
/// least `widest_vector`.
void multiply(const Polynomials& a, const Polynomials& b, int halvings, OddModulus modulus,
              std::uint32_t* scratch);

/// Sums that are below the modulus, for a multiple of `widest_vector` words. They need no alignment.
void add(const std::uint32_t* a, const std::uint32_t* b, std::int64_t words, OddModulus modulus,
         std::uint32_t* sums);

/// Of one thread, for each term.
[[nodiscard]] double level_seconds();
[[nodiscard]] double multiply_seconds(int ring_bits);

}  // namespace faltung::field::nussbaumer
