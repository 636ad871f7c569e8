#pragma once

// Between the callers' integers and the terms and sums of the direct method.

#include <algorithm>
#include <limits>

#include "ops/exact/cpu/direct_sums.hpp"
#include "ops/exact/integer_types.hpp"

namespace faltung::exact::cpu {

template <class Term, class T>
[[nodiscard]] Term term_of(T value) {
  if constexpr (std::is_same_v<Term, WideTerm>) {
    return {magnitude_of(value), is_below_zero(value) ? -1 : 0};
  } else {
    return static_cast<Term>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
  }
}

template <class Term>
[[nodiscard]] Term negated(Term term) {
  if constexpr (std::is_same_v<Term, WideTerm>) {
    return {term.magnitude, ~term.sign};
  } else {
    return -term;
  }
}

[[nodiscard]] inline std::uint64_t residue_of(field::Uint128 magnitude, bool is_negative,
                                              std::uint64_t modulus) {
  const auto rest = static_cast<std::uint64_t>(magnitude < modulus ? magnitude : magnitude % modulus);
  return is_negative && rest != 0 ? modulus - rest : rest;
}

template <class Term, class T>
void load_terms(const T* __restrict values, std::int64_t count, std::uint64_t modulus,
                Term* __restrict terms) {
  constexpr std::int64_t step = 16;  // A loop of a known length is vectorised.
  if (modulus != 0) {
    std::transform(values, values + count, terms, [modulus](T value) {
      return term_of<Term>(residue_of(magnitude_of(value), is_below_zero(value), modulus));
    });
    return;
  }
  for (; count >= step; count -= step, values += step, terms += step) {
    for (std::int64_t index = 0; index < step; ++index) terms[index] = term_of<Term>(values[index]);
  }
  std::transform(values, values + count, terms, term_of<Term, T>);
}

[[nodiscard]] inline std::uint64_t residue_of(Int128 sum, std::uint64_t modulus) {
  return residue_of(sum < 0 ? -sum : sum, sum < 0, modulus);
}

[[nodiscard]] inline std::uint64_t residue_of(const WideSum& sum, std::uint64_t modulus) {
  const auto append = [&](std::uint64_t rest, std::uint64_t word) {
    return residue_of(field::Uint128{rest} << 64 | word, false, modulus);
  };
  return append(append(residue_of(sum.high, modulus), sum.low >> 64), static_cast<std::uint64_t>(sum.low));
}

/// False if a sum does not fit.
template <class Sum>
[[nodiscard]] bool store_sums(const Sum* sums, std::int64_t count, std::uint64_t modulus,
                              std::int64_t* __restrict out) {
  bool fits = true;
  if (modulus != 0) {
    std::transform(sums, sums + count, out, [modulus](const Sum& sum) { return residue_of(sum, modulus); });
  } else if constexpr (sizeof(Sum) <= 8) {
    load_terms(sums, count, 0, out);
  } else {
    for (std::int64_t index = 0; index < count; ++index) {
      if constexpr (std::is_same_v<Sum, WideSum>) {
        out[index] = static_cast<std::int64_t>(sums[index].low);
        fits &= static_cast<Int128>(sums[index].low) == out[index] && sums[index].high == out[index] >> 63;
      } else {
        out[index] = static_cast<std::int64_t>(sums[index]);
        fits &= sums[index] == out[index];
      }
    }
  }
  return fits;
}

}  // namespace faltung::exact::cpu
