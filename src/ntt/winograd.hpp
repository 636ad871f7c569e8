#pragma once

#include <array>
#include <cstdint>

#include "ntt/modular.hpp"

namespace faltung::ntt {

/// The factors of Winograd's DFT of 3, 7 or 9 points with the root w, in 2, 8 or 10 products. With c(j) and
/// s(j) the half sum and half difference of w^j and w^-j:
///
/// - 0 and 1 serve three points: -3/2, and s(1) of the cube root.
/// - 2 to 5 serve the correlation of three sums x[j] + x[-j] with h = c(1), c(g), c(g^2), where g is 2 for 7
/// points
///   and 4 for 9. They are the mean m of h, then h[1] - m, h[0] - h[1] and h[2] - h[1]. For 9 points m is 0.
/// - 6 to 9 do the same for the differences and s.
///
/// kernels/thread/winograd.cl shows their use.
using WinogradFactors = std::array<std::uint64_t, 10>;

[[nodiscard]] WinogradFactors winograd_factors(const Ring& field, std::int64_t points, std::uint64_t root);

}  // namespace faltung::ntt
