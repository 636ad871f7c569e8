#pragma once

// The steps of a product, in vector code. Steps on different strips or bundles may run at once.

#include "ops/mersenne/square/cpu/tables.hpp"

namespace faltung::mersenne::cpu {

/// Weights a strip's digits, and transforms its columns.
void spread_strip(const Tables& tables, const std::int64_t* digits, std::int64_t strip, Spectra to);

/// Transforms a bundle's rows, multiplies, and comes back. The two may be the same.
void multiply_bundle(const Tables& tables, Spectra target, Spectra factor, std::int64_t bundle,
                     void* scratch);

/// Three lines of points of two vectors, each of at most 32 bytes.
[[nodiscard]] inline std::int64_t bundle_scratch_bytes(const Grid& grid) {
  return 3 * grid.line_points() * 2 * 32;
}

/// Transforms a strip's columns back, and takes one carry for each row through them, which gives their
/// digits.
void gather_strip(const Tables& tables, Spectra from, std::int64_t strip, std::int64_t* carries,
                  std::int64_t* digits);

}  // namespace faltung::mersenne::cpu
