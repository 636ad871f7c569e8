#pragma once

#include "program/convolve.hpp"

namespace faltung::bench {

/// `faltung bench convolve --data`: times each scene beside clean noise, and checks its result by pixel.
/// Prints every row, and then fails if any was wrong.
void bench_convolve_data(ConvolveFlags flags);

}  // namespace faltung::bench
