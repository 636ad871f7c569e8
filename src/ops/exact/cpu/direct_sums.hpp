#pragma once

// The inner loops of the direct method: sums[i] += window[i + j] * taps[j] for i < count and j < tap_count.
// They may take `count` up to a multiple of `direct_step`.

#include <cstdint>

#include "transform/field/modular.hpp"

namespace faltung::exact::cpu {

constexpr std::int64_t direct_step = 64;

__extension__ using Int128 = __int128;

/// Any term, or its negative.
struct WideTerm {
  std::uint64_t magnitude = 0;
  std::int64_t sign = 0;  ///< -1 or 0.
};

/// In two's complement. It holds any sum.
struct WideSum {
  field::Uint128 low = 0;
  std::int64_t high = 0;
};

template <class Term>
struct Products {
  const Term* window;
  const Term* taps;
  std::int64_t count;
  std::int64_t tap_count;
};

void accumulate(const Products<std::int32_t>& products, std::int32_t* sums);
void accumulate(const Products<std::int64_t>& products, std::int64_t* sums);
void accumulate(const Products<std::int64_t>& products, Int128* sums);
void accumulate(const Products<WideTerm>& products, WideSum* sums);

/// For terms that fit int32.
void accumulate_short(const Products<std::int64_t>& products, std::int64_t* sums);

}  // namespace faltung::exact::cpu
