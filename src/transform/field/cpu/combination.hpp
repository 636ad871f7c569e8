#pragma once

#include <cstdint>
#include <span>

#include "transform/field/cpu/factor.hpp"

namespace faltung::field {

/// out[i] = constant + the sum of factors[j] lines[j][i], from 0 up to a modulus below 2^31. The lines hold
/// any words, and `out` may be one of them.
void combine(std::uint32_t modulus, std::uint32_t constant, std::span<const Factor> factors,
             const std::uint32_t* const* lines, std::int64_t count, std::uint32_t* out);

/// out[i] = low[i] + radix high[i].
void pair_up(const std::uint32_t* low, const std::uint32_t* high, std::uint32_t radix, std::int64_t count,
             std::uint64_t* out);

}  // namespace faltung::field
